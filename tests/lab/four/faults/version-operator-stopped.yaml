# Someone has scaled the cluster version operator down.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-version-operator, namespace: openshift-cluster-version}
spec: {replicas: 0}
status: {replicas: 0, readyReplicas: 0, availableReplicas: 0}
