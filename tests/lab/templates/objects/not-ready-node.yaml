apiVersion: v1
kind: Node
metadata:
  name: @NAME@
  annotations:
    volumes.kubernetes.io/controller-managed-attach-detach: "true"
  labels: {kubernetes.io/hostname: @NAME@, @LABELS@}
spec:
  externalID: @NAME@
status:
  addresses:
  - {type: InternalIP, address: @ADDRESS@}
  - {type: Hostname, address: @NAME@}
  allocatable: {cpu: "2", memory: 8Gi, pods: "110"}
  capacity: {cpu: "2", memory: 8Gi, pods: "110"}
  conditions:
  - type: Ready
    status: Unknown
    reason: NodeStatusUnknown
    message: Kubelet stopped posting node status.
    lastHeartbeatTime: "@LAST_HEARTBEAT@"
    lastTransitionTime: "@LAST_HEARTBEAT@"
  nodeInfo:
    containerRuntimeVersion: docker://1.13.1
    kubeletVersion: v1.9.8
