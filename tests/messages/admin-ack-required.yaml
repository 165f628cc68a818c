finds:
  - |
    Upgradeable=False AdminAckRequired: Kubernetes 1.25 removes several APIs
leaves:
  - |
    configmap/admin-acks patched
