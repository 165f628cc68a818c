finds:
  - |
    Marking Degraded due to: error enabling units: exit status 1
  - |
    Node worker1.example.com is reporting: "error running chcon: exit status 1"
leaves:
  - |
    Node worker2.example.com is reporting: "failed to drain node (5 tries): timed out waiting for the condition"
