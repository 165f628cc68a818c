- name: the update has waited for ingress since noon
  faults: [updating]
  finds: [critical clusterversion/version blocks]
  says: [has run for over three hours]
- name: it has run for an hour
  faults: [updating]
  at: "13:00"
- name: the cluster version operator itself calls an operator slow
  faults: [updating]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditions:
          - type: Failing
            status: Unknown
            reason: SlowClusterOperator
            message: waiting on ingress over 30 minutes which is longer than expected
            lastTransitionTime: "2024-05-01T12:40:00Z"
  at: "14:00"
  finds: [critical clusterversion/version blocks]
- name: a precondition refuses the release
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      spec: {desiredUpdate: {version: 4.16.2}}
      status:
        conditions:
          - {type: ReleaseAccepted, status: "False", reason: PreconditionChecks, message: Preconditions failed, lastTransitionTime: "2024-05-01T12:00:00Z"}
  finds: [critical clusterversion/version blocks]
  says: [has not begun]
- name: a pool has waited for a node since noon
  faults: [draining]
  finds: [critical machineconfigpool/worker blocks]
