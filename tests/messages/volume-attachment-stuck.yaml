finds:
  - |
    Warning FailedAttachVolume Multi-Attach error for volume "pvc-1a" Volume is already exclusively attached to one node
  - |
    Warning FailedAttachVolume AttachVolume.Attach failed for volume "pvc-1a" : timed out
leaves:
  - |
    AttachVolume.Attach succeeded for volume "pvc-1a"
