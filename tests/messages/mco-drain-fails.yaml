finds:
  - |
    Node worker2.example.com is reporting: "failed to drain node: worker2.example.com after 1 hour. Please see machine-config-controller logs"
leaves:
  - |
    failed to drain node (5 tries): error when evicting pods/"queue-0" -n "orders": global timeout reached: 1m30s
