# An installer pod of the API server has failed on master-2.
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: kube-apiserver}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: operator.openshift.io/v1
kind: KubeAPIServer
metadata:
  name: cluster
  labels: {lab/gone: ""}
---
# The schema lets a master's revision only begin empty, and then rise.
apiVersion: operator.openshift.io/v1
kind: KubeAPIServer
metadata: {name: cluster}
spec: {managementState: Managed}
status:
  nodeStatuses: [{nodeName: master-0}, {nodeName: master-1}, {nodeName: master-2}]
---
apiVersion: operator.openshift.io/v1
kind: KubeAPIServer
metadata: {name: cluster}
status:
  latestAvailableRevision: 8
  nodeStatuses:
    - {nodeName: master-0, currentRevision: 8}
    - {nodeName: master-1, currentRevision: 8}
    - {nodeName: master-2, currentRevision: 7}
  conditions:
    - type: NodeInstallerDegraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: InstallerPodFailed
      message: 1 nodes are failing on revision 8.
