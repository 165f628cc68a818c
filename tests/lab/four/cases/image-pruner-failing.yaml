- name: the pruner's job has failed
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: image-registry}
      status:
        conditions:
          - {type: Available, status: "True", reason: Removed, lastTransitionTime: "2024-04-01T09:00:00Z"}
          - type: Degraded
            status: "True"
            reason: ImagePrunerJobFailed::Removed
            message: "Degraded: The registry is removed\nImagePrunerDegraded: Job has reached the specified backoff limit"
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [warning clusteroperator/image-registry blocks]
- name: the registry is down, and the pruner is well
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: image-registry}
      status:
        conditions:
          - type: Available
            status: "False"
            reason: NoReplicasAvailable
            message: "Available: The deployment does not have available replicas\nImagePrunerAvailable: Pruner CronJob has been created"
            lastTransitionTime: "2024-05-01T12:00:00Z"
