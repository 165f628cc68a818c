# Its pod runs again.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-version-operator, namespace: openshift-cluster-version}
status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}
