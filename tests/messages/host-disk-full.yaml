finds:
  - |
    write /var/lib/docker/tmp/GetImageBlob1: no space left on device
leaves:
  - |
    inotify_add_watch /sys/fs/cgroup/cpu/system.slice: no space left on device
