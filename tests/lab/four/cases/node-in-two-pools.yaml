- name: two custom pools select a node
  objects:
    - &infra
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
      metadata: {name: infra}
      spec:
        nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
      metadata: {name: gpu}
      spec:
        nodeSelector: {matchLabels: {node-role.kubernetes.io/gpu: ""}}
    - &labelled
      kind: Node
      metadata:
        name: worker-0
        labels: {node-role.kubernetes.io/infra: "", node-role.kubernetes.io/gpu: ""}
  finds: [critical worker-0 blocks]
  says: [gpu and infra]
- name: the second role has no pool
  upgrade_to: "4.16"
  objects:
    - *infra
    - *labelled
- name: a master of a compact cluster is a worker too
  upgrade_to: "4.16"
  objects:
    - *infra
    - kind: Node
      metadata:
        name: master-0
        labels: {node-role.kubernetes.io/worker: "", node-role.kubernetes.io/infra: ""}
