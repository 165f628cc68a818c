# rpm-ostree is stuck on a worker.
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations:
    machineconfiguration.openshift.io/state: Degraded
    machineconfiguration.openshift.io/reason: >-
      failed to update OS to registry.example.com/os@sha256:0123: error: Transaction in progress
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
status:
  conditions:
    - {type: Degraded, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - type: NodeDegraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: 1 nodes are reporting degraded status on sync
