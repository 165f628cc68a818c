finds:
  - |
    This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.
leaves:
  - |
    Cannot evict pod as it would violate the pod's disruption budget.
