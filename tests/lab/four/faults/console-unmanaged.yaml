# Someone has stopped the console's operator.
---
apiVersion: operator.openshift.io/v1
kind: Console
metadata: {name: cluster}
spec: {managementState: Unmanaged}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: console}
status:
  conditions:
    - type: Available
      status: "Unknown"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: Unmanaged
      message: The operator is in an unmanaged state.
