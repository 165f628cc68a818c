finds:
  - |
    Error starting daemon: error initializing graphdriver: devmapper: Base Device UUID and Filesystem verification failed
  - |
    May 22 06:30:39 node1.example.com systemd[1]: Failed to start Docker Storage Setup.
  - |
    Job for docker-storage-setup.service failed because the control process exited with error code.
leaves:
  - |
    level=info msg="[graphdriver] using prior storage driver: overlay2"
