finds:
  - |
    mount failed: exit status 32 Output: mount.nfs: access denied by server while mounting nfs.example.com:/data
  - |
    mount failed: exit status 32 Output: mount.nfs: No route to host
  - |
    mount failed: exit status 32 Output: mount: unknown filesystem type 'glusterfs'
  - |
    MountVolume.SetUp failed for volume "pv0004" with: exit status 32
  - |
    MountVolume.SetUp failed for volume "pv0005": glusterfs: mount failed: exit status 1
  - |
    MountVolume.SetUp failed for volume "certs" : secret "web-tls" not found
  - |
    Unable to mount volumes for pod "web-1_shop": timeout expired waiting for volumes to attach or mount for pod
  - |
    Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition
leaves:
  - |
    MountVolume.SetUp succeeded for volume "data"
