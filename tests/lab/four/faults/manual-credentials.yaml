# The cloud credentials are kept by hand, and nobody has confirmed them for 4.16.
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: cloud-credential}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - type: Upgradeable
      status: "False"
      lastTransitionTime: "2024-05-01T12:00:00Z"
      reason: MissingUpgradeableAnnotation
      message: The annotation upgradeable-to is missing.
---
apiVersion: operator.openshift.io/v1
kind: CloudCredential
metadata: {name: cluster}
spec: {credentialsMode: Manual}
