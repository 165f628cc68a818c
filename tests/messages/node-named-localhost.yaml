finds:
  - |
    csr csr-4mz7t is Pending: csr-4mz7t 47m kubernetes.io/kubelet-serving system:node:localhost Pending
leaves:
  - |
    csr-4mz7t 47m kubernetes.io/kubelet-serving system:node:worker0.example.com Approved,Issued
