finds:
  - |
    The node was low on resource: ephemeral-storage.
  - |
    devmapper: Thin Pool has 120 free data blocks which is less than minimum required 163840 free data blocks.
  - |
    DiskPressure=True KubeletHasDiskPressure: kubelet has disk pressure
leaves:
  - |
    DiskPressure=False KubeletHasNoDiskPressure: kubelet has no disk pressure
