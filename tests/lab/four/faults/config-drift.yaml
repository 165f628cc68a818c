# Someone has edited a managed file on a master.
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  annotations:
    machineconfiguration.openshift.io/state: Degraded
    machineconfiguration.openshift.io/reason: >-
      unexpected on-disk state validating against rendered-master-1:
      content mismatch for file "/etc/chrony.conf"
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master}
status:
  conditions:
    - {type: Degraded, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
    - type: NodeDegraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: 1 nodes are reporting degraded status on sync
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Degraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: RequiredPoolsFailed
      message: The pool master is not ready.
