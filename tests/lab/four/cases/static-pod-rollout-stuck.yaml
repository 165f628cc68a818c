- name: an installer pod has failed since noon
  faults: [installer-failed]
  finds: [critical kubeapiserver/cluster blocks]
  says: [master-2 is at revision 7]
- name: the operator still tries again
  faults: [installer-failed]
  at: "12:05"
- name: a master is not Ready
  faults: [installer-failed]
  objects:
    - kind: Node
      metadata: {name: master-2}
      status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown, lastTransitionTime: "2024-05-01T12:00:00Z"}]}
  finds: [critical kubeapiserver/cluster blocks]
  refuses: etcd is not known to be healthy
- name: there is only one master
  faults: [installer-failed]
  objects:
    - {kind: KubeAPIServer, metadata: {name: cluster}, status: {nodeStatuses: [{nodeName: master-0, currentRevision: 7}]}}
  finds: [critical kubeapiserver/cluster blocks]
  refuses: the only master's pod
- name: the revision is one of etcd
  objects:
    - apiVersion: operator.openshift.io/v1
      kind: Etcd
      metadata: {name: cluster}
      spec: {managementState: Managed}
      status:
        latestAvailableRevision: 5
        nodeStatuses: [{nodeName: master-0, currentRevision: 5}, {nodeName: master-1, currentRevision: 4}]
        conditions: [{type: NodeInstallerProgressing, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}]
  finds: [critical etcd/cluster blocks]
  refuses: does not restart etcd
