finds:
  - |
    Unable to apply resources: storage backend not configured
  - |
    ERROR Cluster operator image-registry Degraded is True with StorageNotConfigured
  - |
    clusteroperator image-registry is not available: image-registry False False True 88m
  - |
    Error starting build: an image stream cannot be used as build output because the integrated container image registry is not configured
leaves:
  - |
    Available=True Removed: The registry is removed
  - |
    image-registry 4.12.9 True False False 88m
