# No router is pending.
---
apiVersion: operator.openshift.io/v1
kind: IngressController
metadata: {name: default, namespace: openshift-ingress-operator}
status:
  conditions:
    - {type: DeploymentReplicasMinAvailable, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: ingress}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
