# Someone has taken an operator away from the cluster version operator.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec:
  overrides:
    - {group: apps, kind: Deployment, namespace: openshift-console-operator, name: console-operator, unmanaged: true}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: RetrievedUpdates, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Upgradeable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: ClusterVersionOverridesSet
      message: Disabling ownership via cluster version overrides prevents upgrades.
