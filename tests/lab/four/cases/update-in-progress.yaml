- name: the control plane is being updated
  faults: [updating]
  at: "12:20"
  upgrade_to: "4.16"
  finds: [warning clusterversion/version blocks]
- name: nobody asks about another update
  faults: [updating]
  at: "12:20"
- name: the workers have not finished
  faults: [draining]
  at: "12:20"
  upgrade_to: "4.16"
  finds: [warning machineconfigpool/worker blocks]
- name: a request has not begun
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.15.12, image: "release:4.15.12"}}}
  upgrade_to: "4.16"
  finds: [warning clusterversion/version blocks]
- name: the request is that of the last update
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.15.9, image: "release:4.15.9"}}}
  upgrade_to: "4.16"
- name: a node has begun, and its pool does not say so yet
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations: {machineconfiguration.openshift.io/desiredConfig: rendered-worker-2}
  upgrade_to: "4.16"
  finds: [warning machineconfigpool/worker blocks]
- name: an operator has stayed at the release before
  objects:
    - {kind: ClusterOperator, metadata: {name: ingress}, status: {versions: [{name: operator, version: 4.14.3}]}}
  upgrade_to: "4.16"
  finds: [warning clusteroperator/ingress blocks]
- name: an operator has a numbering of its own
  objects:
    - {kind: ClusterOperator, metadata: {name: ingress}, status: {versions: [{name: operator, version: 1.2.3}]}}
  upgrade_to: "4.16"
