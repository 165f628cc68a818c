apiVersion: v1
kind: Namespace
metadata:
  name: openshift-web-console
  annotations:
    openshift.io/node-selector: ""
