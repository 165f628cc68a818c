# Four routers want the same ports on two workers.
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-ingress-operator}
---
apiVersion: operator.openshift.io/v1
kind: IngressController
metadata: {name: default, namespace: openshift-ingress-operator}
spec: {replicas: 4}
status:
  availableReplicas: 2
  conditions:
    - type: DeploymentReplicasMinAvailable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: DeploymentMinimumReplicasNotMet
      message: "2/4 of replicas are available: Some pods are not scheduled: 2 node(s) didn't have free ports"
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: ingress}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Degraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: IngressDegraded
      message: The default ingress controller is degraded.
