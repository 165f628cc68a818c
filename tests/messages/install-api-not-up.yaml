finds:
  - |
    DEBUG Still waiting for the Kubernetes API: Get "https://api.lab.example.com:6443/version": dial tcp: lookup api.lab.example.com: no such host
  - |
    DEBUG Still waiting for the Kubernetes API: Get "https://api.lab.example.com:6443/version": Service Unavailable
  - |
    DEBUG Still waiting for the Kubernetes API: Get "https://api.lab.example.com:6443/version": EOF
  - |
    level=fatal msg="waiting for Kubernetes API: context deadline exceeded"
  - |
    ERROR Failed waiting for Kubernetes API. This error usually happens when there is a problem on the bootstrap host
leaves:
  - |
    INFO Waiting up to 20m0s for the Kubernetes API at https://api.lab.example.com:6443...
    DEBUG Still waiting for the Kubernetes API: Get "https://api.lab.example.com:6443/version": EOF
    INFO API v1.25.4 up
