# The cluster version operator has asked about the new channel.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  availableUpdates: [{version: 4.16.2, image: "release:4.16.2"}]
