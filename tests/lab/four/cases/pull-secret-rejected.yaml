- name: the registry refuses the login
  objects:
    - &pod
      apiVersion: v1
      kind: Pod
      metadata:
        name: cluster-version-operator-1
        namespace: openshift-cluster-version
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cluster-version-operator, uid: "1"}]
      spec: {nodeName: master-0}
      status:
        phase: Pending
        conditions: [{type: Ready, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}]
        containerStatuses:
          - name: operator
            image: "quay.io/release/art@sha256:0123"
            ready: false
            state: {waiting: {reason: ErrImagePull, message: 'reading manifest sha256:0123 in quay.io/release/art: unauthorized'}}
  finds: [critical secret/openshift-config/pull-secret blocks]
- name: the registry does not answer
  objects:
    - *pod
    - kind: Pod
      metadata: {name: cluster-version-operator-1}
      status:
        containerStatuses:
          - name: operator
            image: "quay.io/release/art@sha256:0123"
            ready: false
            state: {waiting: {reason: ErrImagePull, message: 'pinging container registry quay.io: i/o timeout'}}
- name: Red Hat refuses the token of Insights
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: insights}
      status:
        conditions:
          - type: Degraded
            status: "True"
            reason: NotAuthorized
            message: 'Reporting was not allowed: your token has expired: UHC services authentication failed'
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [warning secret/openshift-config/pull-secret blocks]
- name: Insights cannot reach Red Hat
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: insights}
      status:
        conditions:
          - {type: Degraded, status: "True", reason: UploadFailed, message: 'Unable to report: i/o timeout', lastTransitionTime: "2024-05-01T12:00:00Z"}
