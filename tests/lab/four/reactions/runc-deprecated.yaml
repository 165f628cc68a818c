# The pool has rendered a config without runc, and both workers have it.
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-worker-3}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  configuration: {name: rendered-worker-3, source: []}
status:
  configuration: {name: rendered-worker-3}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-3
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-3
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-3
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-3
