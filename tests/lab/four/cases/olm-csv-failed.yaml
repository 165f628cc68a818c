- name: its Deployment never became ready
  objects:
    - &failed
      kind: ClusterServiceVersion
      metadata: {name: backup.v2.1.0}
      status:
        phase: Failed
        reason: InstallCheckFailed
        message: 'install failed: deployment "backup" exceeded its progress deadline'
        lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [warning clusterserviceversion/openshift-operators/backup.v2.1.0 blocks]
  says: [InstallCheckFailed]
- name: it has failed for only three minutes
  objects: [*failed]
  at: "12:03"
- name: its first installation began three minutes ago
  objects:
    - &installing
      kind: ClusterServiceVersion
      metadata: {name: backup.v2.1.0}
      status:
        phase: Installing
        reason: InstallWaiting
        message: 'installing: waiting for deployment backup to become ready'
        lastTransitionTime: "2024-05-01T19:57:00Z"
  upgrade_to: "4.16"
- name: its pod crashes, and OLM begins again every five minutes
  objects:
    - *installing
    - kind: ClusterServiceVersion
      metadata: {name: backup.v2.1.0}
      status:
        conditions:
          - {phase: Installing, reason: InstallWaiting, lastTransitionTime: "2024-05-01T19:42:00Z"}
          - {phase: Failed, reason: InstallCheckFailed, message: install timeout, lastTransitionTime: "2024-05-01T19:47:00Z"}
          - {phase: Pending, reason: NeedsReinstall, lastTransitionTime: "2024-05-01T19:47:00Z"}
          - {phase: Installing, reason: InstallWaiting, lastTransitionTime: "2024-05-01T19:47:00Z"}
          - {phase: Failed, reason: InstallCheckFailed, message: install timeout, lastTransitionTime: "2024-05-01T19:52:00Z"}
          - {phase: Pending, reason: NeedsReinstall, lastTransitionTime: "2024-05-01T19:52:00Z"}
          - {phase: Installing, reason: InstallWaiting, lastTransitionTime: "2024-05-01T19:52:00Z"}
          - {phase: Failed, reason: InstallCheckFailed, message: install timeout, lastTransitionTime: "2024-05-01T19:57:00Z"}
          - {phase: Pending, reason: NeedsReinstall, lastTransitionTime: "2024-05-01T19:57:00Z"}
          - {phase: Installing, reason: InstallWaiting, lastTransitionTime: "2024-05-01T19:57:00Z"}
  upgrade_to: "4.16"
  finds: [warning clusterserviceversion/openshift-operators/backup.v2.1.0 blocks]
