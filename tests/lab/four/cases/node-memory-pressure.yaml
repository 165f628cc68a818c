- name: the kubelet is short of memory
  objects:
    - kind: Node
      metadata: {name: worker-0}
      status:
        conditions:
          - {type: Ready, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: MemoryPressure
            status: "True"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: KubeletHasInsufficientMemory
            message: kubelet has insufficient memory available
  finds: [critical worker-0 blocks]
  says: [short of memory]
- name: the kubelet is short of process ids
  objects:
    - kind: Node
      metadata: {name: worker-0}
      status:
        conditions:
          - {type: Ready, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - {type: PIDPressure, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
  finds: [critical worker-0 blocks]
  says: [short of process ids]
- name: the kubelet has stopped reporting
  objects:
    - kind: Node
      metadata: {name: worker-0}
      status:
        conditions:
          - {type: Ready, status: "Unknown", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - {type: MemoryPressure, status: "Unknown", lastTransitionTime: "2024-05-01T12:00:00Z"}
