- name: preview features bar a minor update
  objects:
    - &preview
      apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: config-operator}
      status:
        conditions:
          - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
          - type: Upgradeable
            status: "False"
            reason: FeatureGates_RestrictedFeatureGates_TechPreviewNoUpgrade
            message: 'FeatureGatesUpgradeable: "TechPreviewNoUpgrade" does not allow updates'
            lastTransitionTime: "2024-05-01T12:00:00Z"
  upgrade_to: "4.16"
  finds: [critical clusteroperator/config-operator blocks]
- name: they do not bar a patch update
  objects: [*preview]
  upgrade_to: 4.15.12
  finds: [info clusteroperator/config-operator]
- name: the operator objects for another reason
  objects:
    - *preview
    - kind: ClusterOperator
      metadata: {name: config-operator}
      status:
        conditions:
          - {type: Upgradeable, status: "False", reason: UnsupportedConfigOverrides_UnsupportedConfigOverridesSet, lastTransitionTime: "2024-05-01T12:00:00Z"}
  upgrade_to: "4.16"
