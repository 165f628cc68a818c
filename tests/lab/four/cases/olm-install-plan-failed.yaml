- name: the bundle was not unpacked in time
  faults: [plan-waits]
  objects:
    - &failed
      kind: InstallPlan
      metadata: {name: install-backup}
      spec: {approved: true}
      status:
        phase: Failed
        conditions:
          - type: Installed
            status: "False"
            reason: InstallCheckFailed
            message: 'Bundle unpacking failed. Reason: DeadlineExceeded'
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [warning installplan/openshift-operators/install-backup]
  says: [DeadlineExceeded]
- name: it failed five minutes ago
  faults: [plan-waits]
  objects: [*failed]
  at: "12:05"
  finds: [info installplan/openshift-operators/install-backup]
- name: the Subscription has gone on to a newer plan
  faults: [plan-waits]
  objects:
    - *failed
    - apiVersion: operators.coreos.com/v1alpha1
      kind: InstallPlan
      metadata: {name: install-again, namespace: openshift-operators}
      spec: {approval: Manual, approved: true, clusterServiceVersionNames: [backup.v2.2.0]}
      status: {phase: Complete}
    - {kind: Subscription, metadata: {name: backup}, status: {installPlanRef: {name: install-again}}}
