# Both workers have the new config.
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
status:
  configuration: {name: rendered-worker-2}
  updatedMachineCount: 2
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-2
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-2
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-2
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-2
