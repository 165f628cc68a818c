# A worker names a rendered config that someone has deleted.
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-0
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-0
    machineconfiguration.openshift.io/state: Degraded
    machineconfiguration.openshift.io/reason: >-
      machineconfig.machineconfiguration.openshift.io "rendered-worker-0" not found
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
