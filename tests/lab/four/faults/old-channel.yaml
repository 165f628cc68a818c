# The channel is still that of the running minor.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {channel: stable-4.15}
status:
  availableUpdates: [{version: 4.15.12, image: "release:4.15.12"}]
