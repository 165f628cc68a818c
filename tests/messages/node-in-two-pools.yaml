finds:
  - |
    node worker1.example.com belongs to 2 custom roles, cannot proceed with this Node
leaves:
  - |
    worker1.example.com Ready infra,worker 61d v1.25.4
