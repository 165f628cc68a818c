- name: a risk of the release applies
  objects:
    - &risky
      kind: ClusterVersion
      metadata: {name: version}
      status:
        conditionalUpdates:
          - release: &release {version: 4.16.3, image: "release:4.16.3"}
            risks: &risks [{name: SlowDisks, url: "https://example.com/slow-disks"}]
            conditions:
              - {type: Recommended, status: "False", reason: SlowDisks, message: "Disks are slow. https://example.com/slow-disks", lastTransitionTime: "2024-05-01T12:00:00Z"}
  upgrade_to: 4.16.3
  finds: [critical clusterversion/version blocks]
  says: ["SlowDisks: https://example.com/slow-disks"]
- name: another release of that minor is recommended
  objects: [*risky]
  upgrade_to: "4.16"
- name: the risk is one for other clusters
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditionalUpdates:
          - release: *release
            risks: *risks
            conditions: [{type: Recommended, status: "True", reason: AsExpected, lastTransitionTime: "2024-05-01T12:00:00Z"}]
  upgrade_to: 4.16.3
- name: the cluster cannot tell
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditionalUpdates:
          - release: *release
            risks: *risks
            conditions: [{type: Recommended, status: Unknown, reason: EvaluationFailed, lastTransitionTime: "2024-05-01T12:00:00Z"}]
  upgrade_to: 4.16.3
  finds: [critical clusterversion/version blocks]
  says: [cannot tell whether they apply]
