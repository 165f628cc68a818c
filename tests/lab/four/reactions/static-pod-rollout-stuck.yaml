# Every master runs a new revision.
---
apiVersion: operator.openshift.io/v1
kind: KubeAPIServer
metadata: {name: cluster}
status:
  latestAvailableRevision: 9
  nodeStatuses:
    - {nodeName: master-0, currentRevision: 9}
    - {nodeName: master-1, currentRevision: 9}
    - {nodeName: master-2, currentRevision: 9}
  conditions:
    - {type: NodeInstallerDegraded, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}
