- name: the mirror lacks an image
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
            state: {waiting: {reason: ErrImagePull, message: 'reading manifest sha256:0123 in quay.io/release/art: manifest unknown'}}
  finds: [critical registry/quay.io blocks]
  says: [it lacks an image]
- name: the first pull failed two minutes ago
  objects: [*pod]
  at: "12:02"
- name: the kubelet waits to try again, and does not say why
  objects:
    - *pod
    - kind: Pod
      metadata: {name: cluster-version-operator-1}
      status:
        containerStatuses:
          - name: operator
            image: "quay.io/release/art@sha256:0123"
            ready: false
            state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "quay.io/release/art@sha256:0123"'}}
  finds: [critical registry/quay.io blocks]
- name: the registry refuses the login, which has a check of its own
  objects:
    - *pod
    - kind: Pod
      metadata: {name: cluster-version-operator-1}
      status:
        containerStatuses:
          - name: operator
            image: "quay.io/release/art@sha256:0123"
            ready: false
            state: {waiting: {reason: ErrImagePull, message: 'reading manifest sha256:0123 in quay.io/release/art: unauthorized'}}
