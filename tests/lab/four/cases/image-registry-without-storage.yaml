- name: it is managed, and has no storage
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: image-registry}
      status:
        conditions:
          - type: Available
            status: "False"
            reason: StorageNotConfigured
            message: 'Available: Error: storage backend not configured'
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [critical clusteroperator/image-registry blocks]
- name: it is removed, and needs none
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: image-registry}
      status:
        conditions:
          - {type: Available, status: "True", reason: Removed, message: 'Available: The registry is removed', lastTransitionTime: "2024-05-01T12:00:00Z"}
          - {type: Degraded, status: "False", reason: Removed, lastTransitionTime: "2024-05-01T12:00:00Z"}
