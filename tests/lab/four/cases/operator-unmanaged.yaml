- name: the console's operator was stopped
  faults: [console-unmanaged]
  finds: [critical console/cluster blocks]
- name: the console was removed, which is supported
  faults: [console-unmanaged]
  objects:
    - {kind: Console, metadata: {name: cluster}, spec: {managementState: Removed}}
- name: the operator of the API server was stopped
  faults: [installer-failed]
  objects:
    - {kind: KubeAPIServer, metadata: {name: cluster}, spec: {managementState: Unmanaged}}
  finds: [critical kubeapiserver/cluster blocks]
  refuses: would restart the control plane or the network
- name: the operator of the network was stopped
  objects:
    - {apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: network}}
    - {apiVersion: operator.openshift.io/v1, kind: Network, metadata: {name: cluster}, spec: {managementState: Unmanaged}}
  finds: [critical network/cluster blocks]
  refuses: would restart the control plane or the network
