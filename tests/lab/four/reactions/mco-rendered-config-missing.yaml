# The daemon has found its config.
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  annotations:
    machineconfiguration.openshift.io/state: Done
    machineconfiguration.openshift.io/reason: ""
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
status:
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
