finds:
  - |
    Error: did not detect an --insecure-registry argument on the Docker daemon
leaves:
  - |
    ExecStart=/usr/bin/dockerd-current --insecure-registry 172.30.0.0/16
