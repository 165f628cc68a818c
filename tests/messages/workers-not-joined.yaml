finds:
  - |
    ReadyIngressNodesAvailable: Authentication requires functional ingress. Got 0 worker nodes, 3 master nodes, 0 custom target nodes
  - |
    machine-api Degraded is True with SyncingFailed: minimum worker replica count (2) not yet met: current running replicas 0
  - |
    machine-api Degraded is True with SyncingFailed: minimum worker replica count (2) not yet met: current running replicas 1
leaves:
  - |
    worker0.example.com Ready worker 61d v1.25.4
