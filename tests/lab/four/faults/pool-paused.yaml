# The workers are paused, and a new config has been waiting since noon.
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-worker-2}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  paused: true
  configuration: {name: rendered-worker-2}
status:
  configuration: {name: rendered-worker-1}
  updatedMachineCount: 0
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - {type: Updating, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
