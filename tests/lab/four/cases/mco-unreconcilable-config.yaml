- name: a MachineConfig changes the disks
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Unreconcilable
          machineconfiguration.openshift.io/reason: >-
            can't reconcile config rendered-worker-1 with rendered-worker-2: ignition disks
            section contains changes
  finds: [critical worker-1 blocks]
  says: [ignition disks section]
- name: the MachineConfig was deleted, and the node is working again
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Working
          machineconfiguration.openshift.io/reason: >-
            can't reconcile config rendered-worker-1 with rendered-worker-2: ignition disks
            section contains changes
