# All that stands in the way of a minor update, and of nothing else.
---
apiVersion: v1
kind: ConfigMap
metadata: {name: admin-gates, namespace: openshift-config-managed}
data:
  ack-4.15-kube-1.29-api-removals-in-4.16: Kubernetes 1.29 removes APIs. Move their callers first.
---
apiVersion: apiserver.openshift.io/v1
kind: APIRequestCount
metadata: {name: flowschemas.v1beta2.flowcontrol.apiserver.k8s.io}
status:
  removedInRelease: "1.29"
  requestCount: 232
  last24h:
    - requestCount: 232
      byNode:
        - nodeName: 127.0.1.10
          requestCount: 232
          byUser:
            - username: system:serviceaccount:kube-system:generic-garbage-collector
              userAgent: kube-controller-manager/v1.28.7
              requestCount: 190
            - username: system:serviceaccount:shop:tuner
              userAgent: tuner/v0.3
              requestCount: 42
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: ledger.v1.4.0
  namespace: openshift-operators
  annotations:
    operatorframework.io/properties: >-
      {"properties":[{"type":"olm.maxOpenShiftVersion","value":"4.15"}]}
spec: {displayName: Ledger, install: {strategy: deployment}}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: operator-lifecycle-manager}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Upgradeable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: IncompatibleOperatorsInstalled
      message: ledger.v1.4.0 supports nothing after 4.15.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Upgradeable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: MultipleReasons
      message: An operator objects, and an acknowledgement is missing.
