- name: a MachineConfig has an unknown Ignition version
  objects:
    - &degraded
      kind: MachineConfigPool
      metadata: {name: worker}
      status:
        conditions:
          - {type: Degraded, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: RenderDegraded
            status: "True"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            message: >-
              Failed to render configuration for pool worker: parsing Ignition config failed:
              unknown version
  finds: [critical machineconfigpool/worker blocks]
  says: [unknown version]
- name: it began two minutes ago
  at: "12:02"
  objects:
    - *degraded
- name: that is enough to block an update
  at: "12:02"
  upgrade_to: "4.16"
  objects:
    - *degraded
  finds: [critical machineconfigpool/worker blocks]
- name: the pool is degraded by a node
  faults: [os-update-fails]
