finds:
  - |
    Evicted: The node was low on resource: memory.
  - |
    Evicted: The node was low on resource: [MemoryPressure].
leaves:
  - |
    kubelet has sufficient memory available
