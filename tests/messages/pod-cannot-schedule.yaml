finds:
  - |
    Warning FailedScheduling No nodes are available that match all of the following predicates:: PodFitsHostPorts (1).
  - |
    0/3 nodes are available: 3 node(s) didn't have free ports for the requested pod ports.
  - |
    0/3 nodes are available: 3 Insufficient cpu.
  - |
    0/3 nodes are available: 3 Insufficient memory.
  - |
    0/3 nodes are available: 3 Insufficient pods.
  - |
    0/3 nodes are available: 3 node(s) had volume node affinity conflict.
  - |
    0/3 nodes are available: 3 node(s) didn't match node selector.
  - |
    fit failure on node (node1.example.com): MatchNodeSelector
  - |
    0/3 nodes are available: 3 node(s) had taints that the pod didn't tolerate.
  - |
    Warning FailedScheduling default-scheduler pod (web-1) failed to fit in any node
  - |
    Error scheduling default router-1-deploy: no nodes available to schedule pods
leaves:
  - |
    Normal Scheduled 6m default-scheduler Successfully assigned shop/web-1 to node2.example.com
