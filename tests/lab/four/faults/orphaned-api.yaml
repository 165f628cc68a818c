# An APIService has outlived its Service and its namespace.
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.metrics.example.com
spec:
  group: metrics.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: metrics, name: metrics}
status:
  conditions:
    - type: Available
      status: "False"
      reason: ServiceNotFound
      lastTransitionTime: "2024-05-01T12:00:00Z"
