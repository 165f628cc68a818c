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
