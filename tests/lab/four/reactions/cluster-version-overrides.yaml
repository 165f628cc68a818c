# The cluster version operator no longer objects.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: RetrievedUpdates, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
