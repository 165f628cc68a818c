finds:
  - |
    can't reconcile config rendered-worker-1a with rendered-worker-2b: ignition disks section contains changes: unreconcilable
leaves:
  - |
    All nodes are updating to rendered-worker-2b
