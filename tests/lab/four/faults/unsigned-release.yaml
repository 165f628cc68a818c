# An update was requested to a release that has no signature.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec:
  desiredUpdate: {version: 4.15.12}
status:
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: ReleaseAccepted
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: RetrievePayload
      message: >-
        Retrieving payload failed version="4.15.12" failure=The update cannot be verified: no
        signature was found
