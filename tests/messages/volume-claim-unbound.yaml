finds:
  - |
    Normal FailedBinding no persistent volumes available for this claim and no storage class is set
  - |
    Warning ProvisioningFailed Failed to provision volume with StorageClass "fast": no space
  - |
    0/3 nodes are available: 3 pod has unbound immediate PersistentVolumeClaims.
  - |
    pod has unbound PersistentVolumeClaims (repeated 3 times)
  - |
    SchedulerPredicates failed due to PersistentVolumeClaim is not bound: "data"
  - |
    pvc data is Pending: data Pending 3h
leaves:
  - |
    Normal WaitForFirstConsumer waiting for first consumer to be created before binding
