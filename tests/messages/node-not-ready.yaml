finds:
  - |
    Ready=Unknown NodeStatusUnknown: Kubelet stopped posting node status.
  - |
    node worker1.example.com is NotReady: worker1.example.com NotReady worker 61d v1.19.2
leaves:
  - |
    Last month we had a node go NotReady, and it was fixed.
