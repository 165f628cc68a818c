- name: an unknown reason is quoted
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            error enabling units: Failed to enable unit: Unit file backup.service does not
            exist.
  finds: [critical worker-1 blocks]
  says: [backup.service does not exist]
- name: the daemon misses a config that no annotation names
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            machineconfig.machineconfiguration.openshift.io "rendered-worker-0" not found
  finds: [critical worker-1 blocks]
  says: [rendered-worker-0]
- name: the daemon is trying again, and the old reason stays
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Working
          machineconfiguration.openshift.io/reason: >-
            error enabling units: Failed to enable unit: Unit file backup.service does not
            exist.
- name: other checks know these reasons
  faults: [config-drift, os-update-fails, rendered-config-deleted]
