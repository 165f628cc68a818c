- name: a disconnected cluster reaches no default catalog
  faults: [disconnected]
  finds: [warning operatorhub/cluster]
- name: a catalog of five minutes ago still pulls its image
  faults: [disconnected]
  objects:
    - {kind: CatalogSource, metadata: {name: redhat-operators, creationTimestamp: "2024-05-01T19:55:00Z"}}
- name: the administrator's own catalog fails
  faults: [disconnected]
  objects:
    - {kind: CatalogSource, metadata: {name: redhat-operators, annotations: null}}
  finds: [warning catalogsource/openshift-marketplace/redhat-operators]
  refuses: Read the events and the log
- name: the update service has answered, so the cluster is connected
  faults: [disconnected]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditions:
          - {type: RetrievedUpdates, status: "False", reason: VersionNotFound, lastTransitionTime: "2024-05-01T12:00:00Z"}
  finds: [warning operatorhub/cluster]
  refuses: Read the events and the log
- name: the OperatorHub has a setting for one catalog
  faults: [disconnected]
  objects:
    - {kind: OperatorHub, metadata: {name: cluster}, spec: {sources: [{name: redhat-operators, disabled: false}]}}
  finds: [warning operatorhub/cluster]
  refuses: settings for single catalogs
- name: an operator comes from a default catalog
  faults: [disconnected, plan-waits]
  objects:
    - {kind: Subscription, metadata: {name: backup}, spec: {source: redhat-operators}}
  finds: [warning operatorhub/cluster]
  refuses: takes its operator from a default catalog
