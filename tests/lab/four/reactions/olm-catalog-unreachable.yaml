# The marketplace operator has removed the default catalog.
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: redhat-operators
  namespace: openshift-marketplace
  labels: {lab/gone: ""}
