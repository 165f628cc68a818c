# A health check was paused for the last update, and never resumed.
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineHealthCheck
metadata:
  name: workers
  namespace: openshift-machine-api
  annotations: {cluster.x-k8s.io/paused: ""}
spec:
  selector: {}
  unhealthyConditions: [{type: Ready, status: "False", timeout: 5m}]
