finds:
  - |
    PodsScheduled=False (PodsNotScheduled: Some pods are not scheduled: Pod "router-default-5d9f-x2k" cannot be scheduled
leaves:
  - |
    router-default-5d9f-x2k 1/1 Running 0 3d
