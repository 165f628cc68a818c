# The cluster reaches neither its update service nor the default catalogs.
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-marketplace}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: RetrievedUpdates
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: RemoteFailed
      message: The update service does not answer.
---
apiVersion: config.openshift.io/v1
kind: OperatorHub
metadata: {name: cluster}
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: redhat-operators
  namespace: openshift-marketplace
  annotations: {operatorframework.io/managed-by: marketplace-operator}
spec: {sourceType: grpc, image: "registry.example.com/index:v4.15"}
status:
  connectionState: {lastObservedState: TRANSIENT_FAILURE}
