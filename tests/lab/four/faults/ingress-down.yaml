# The routers are down, and authentication and the console with them.
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: ingress}
status:
  conditions:
    - type: Available
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: IngressUnavailable
      message: The default ingress controller has no available replicas.
  relatedObjects: [{group: "", resource: namespaces, name: openshift-ingress}]
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: authentication}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Degraded
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: OAuthServerRouteEndpointAccessibleController_SyncError
      message: The OAuth route does not answer.
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: console}
status:
  conditions:
    - type: Available
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: RouteHealth_FailedGet
      message: The console route does not answer.
