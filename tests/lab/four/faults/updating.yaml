# An update to 4.16 began at noon, and has got no further than etcd.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  desired: {version: 4.16.2, image: "release:4.16.2"}
  history:
    - {state: Partial, version: 4.16.2, image: "release:4.16.2", verified: true,
       startedTime: "2024-05-01T12:00:00Z", completionTime: null}
    - {state: Completed, version: 4.15.9, image: "release:4.15.9", verified: true,
       startedTime: "2024-04-01T08:00:00Z", completionTime: "2024-04-01T09:00:00Z"}
  conditions:
    - {type: Failing, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Progressing
      status: "True"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      message: >-
        Working towards 4.16.2: 110 of 890 done (12% complete), waiting on ingress
    - type: Upgradeable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: UpdateInProgress
      message: An update is under way.
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: etcd}
status:
  versions: [{name: operator, version: 4.16.2}]
