- name: an operator has not been available since noon
  objects:
    - &failing
      kind: ClusterVersion
      metadata: {name: version}
      status:
        conditions:
          - type: Failing
            status: "True"
            reason: ClusterOperatorNotAvailable
            message: Cluster operator ingress is not available
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [critical clusterversion/version blocks]
- name: it began five minutes ago
  objects: [*failing]
  at: "12:05"
  finds: [info clusterversion/version]
- name: those five minutes count for the verdict
  objects: [*failing]
  at: "12:05"
  upgrade_to: "4.16"
  finds: [critical clusterversion/version blocks]
- name: during an update, update-stalled reports it
  faults: [updating]
  objects: [*failing]
