finds:
  - |
    NAME   MIN AVAILABLE   MAX UNAVAILABLE   ALLOWED DISRUPTIONS   AGE
    web    1               N/A               0                     9d
  - |
    error when evicting pod "queue-0" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.
  - |
    failed to drain node (5 tries): error when evicting pods/"queue-0" -n "orders": global timeout reached: 1m30s
leaves:
  - |
    evicting pod orders/queue-0
