- name: both workers are more than half full
  upgrade_to: "4.16"
  objects:
    - &worker-0
      kind: Node
      metadata: {name: worker-0}
      status: {allocatable: {cpu: "4", memory: 16Gi}}
    - &worker-1
      kind: Node
      metadata: {name: worker-1}
      status: {allocatable: {cpu: "4", memory: 16Gi}}
    - &web-0
      apiVersion: v1
      kind: Pod
      metadata: {name: web-0, namespace: shop}
      spec:
        nodeName: worker-0
        containers: [{name: main, resources: {requests: {memory: 10Gi}}}]
      status: {phase: Running}
    - &web-1
      apiVersion: v1
      kind: Pod
      metadata: {name: web-1, namespace: shop}
      spec:
        nodeName: worker-1
        containers: [{name: main, resources: {requests: {memory: 10Gi}}}]
      status: {phase: Running}
  finds: [warning worker-0 blocks, warning worker-1 blocks]
  says: [10240 MiB]
- name: no update is planned
  objects:
    - *worker-0
    - *worker-1
    - *web-0
    - *web-1
- name: the pods of a DaemonSet do not move
  upgrade_to: "4.16"
  objects:
    - *worker-0
    - *worker-1
    - apiVersion: v1
      kind: Pod
      metadata:
        name: cache-0
        namespace: shop
        ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: cache, uid: "1"}]
      spec:
        nodeName: worker-0
        containers: [{name: main, resources: {requests: {memory: 10Gi}}}]
      status: {phase: Running}
    - apiVersion: v1
      kind: Pod
      metadata:
        name: cache-1
        namespace: shop
        ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: cache, uid: "1"}]
      spec:
        nodeName: worker-1
        containers: [{name: main, resources: {requests: {memory: 10Gi}}}]
      status: {phase: Running}
- name: one worker has room for the pods of the other, but the pool drains both at once
  upgrade_to: "4.16"
  objects:
    - *worker-0
    - *worker-1
    - *web-0
    - kind: MachineConfigPool
      metadata: {name: worker}
      spec: {maxUnavailable: 2}
  finds: [warning worker-0 blocks]
