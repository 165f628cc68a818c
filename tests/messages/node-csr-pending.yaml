finds:
  - |
    http: TLS handshake error from 192.0.2.5:41150: no serving certificate available for the kubelet
  - |
    Error from server: error dialing backend: remote error: tls: internal error
  - |
    Jun 01 10:00:00 worker0.example.com hyperkube[1400]: E0601 10:00:00.100000 1400 kubelet_node_status.go:92] nodes is forbidden: User "system:anonymous" cannot create resource "nodes"
  - |
    csr csr-8x2kd is Pending: csr-8x2kd 47m kubernetes.io/kubelet-serving system:node:worker0.example.com Pending
leaves:
  - |
    csr csr-4mz7t is Pending: csr-4mz7t 47m kubernetes.io/kubelet-serving system:node:localhost Pending
  - |
    forbidden: User "system:anonymous" cannot get path "/"
  - |
    Error from server (Forbidden): nodes "worker0.example.com" is forbidden: User "system:anonymous" cannot get resource "nodes"
  - |
    Jun 01 10:00:00 worker0.example.com kubelet[1400]: Forbidden (user=system:anonymous, verb=get, resource=nodes, subresource=metrics)
