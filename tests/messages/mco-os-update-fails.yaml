finds:
  - |
    failed to update OS to quay.example.com/os@sha256:1a: exit status 1
  - |
    unexpected on-disk state validating against rendered-worker-1a2b: expected target osImageURL "quay.example.com/os@sha256:1a"
  - |
    Marking Degraded due to: error running rpm-ostree update --install NetworkManager-ovs: exit status 1
  - |
    Node worker1.example.com is reporting: "Failed to update OS to quay.example.com/os@sha256:1a after retries: timed out"
leaves:
  - |
    Running captured: rpm-ostree status --json
