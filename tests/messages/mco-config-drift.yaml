finds:
  - |
    content mismatch for file "/etc/chrony.conf"
  - |
    unexpected on-disk state validating against rendered-worker-1a2b: could not stat file "/etc/motd"
  - |
    mode mismatch for file: "/etc/crio/crio.conf"; expected: -rw-r--r--; received: -rwxr-xr-x
leaves:
  - |
    unexpected on-disk state validating against rendered-worker-1a2b: expected target osImageURL "quay.example.com/os@sha256:1a"
