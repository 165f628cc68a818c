# A new config is rolling out, and a worker has been draining since noon.
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-worker-2}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  configuration: {name: rendered-worker-2}
status:
  updatedMachineCount: 0
  conditions:
    - {type: Updated, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - {type: Updating, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations:
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-2
    machineconfiguration.openshift.io/state: Working
    machineconfiguration.openshift.io/desiredDrain: drain-rendered-worker-2
    machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-1
spec:
  unschedulable: true
  taints:
    - {key: node.kubernetes.io/unschedulable, effect: NoSchedule, timeAdded: "2024-05-01T12:00:00Z"}
