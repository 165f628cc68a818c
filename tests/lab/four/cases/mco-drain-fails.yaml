- name: the daemon has waited for an hour
  faults: [draining]
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            failed to drain node: worker-1 after 1 hour. Please see machine-config-controller
            logs for more information
  finds: [critical worker-1 blocks]
  says: [not yet drained]
- name: the drain began ten minutes ago
  faults: [draining]
  at: "12:10"
