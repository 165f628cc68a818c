apiVersion: v1
kind: ConfigMap
metadata:
  name: node-config-@GROUP@
data:
  node-config.yaml: |
@CONFIG@
