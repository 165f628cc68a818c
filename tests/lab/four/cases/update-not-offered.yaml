- name: the channel has no edge to the next minor yet
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, status: {availableUpdates: [{version: 4.15.12, image: "release:4.15.12"}]}}
  upgrade_to: "4.16"
  finds: [critical clusterversion/version blocks]
  says: ["recommended: 4.15.12"]
- name: the minor is offered, and this release is not
  upgrade_to: 4.16.1
  finds: [critical clusterversion/version blocks]
- name: it is offered with a risk, which has a check of its own
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditionalUpdates:
          - release: {version: 4.16.1, image: "release:4.16.1"}
            conditions: [{type: Recommended, status: "False", reason: SlowDisks, lastTransitionTime: "2024-05-01T12:00:00Z"}]
  upgrade_to: 4.16.1
