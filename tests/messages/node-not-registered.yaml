finds:
  - |
    E0121 02:32:36.580388 3001 kubelet.go:2275] node "master0.example.com" not found
  - |
    E0121 02:32:36.580388 3001 kubelet.go:2448] "Error getting node" err="node \"master0.example.com\" not found"
leaves:
  - |
    Error from server (NotFound): nodes "master9.example.com" not found
