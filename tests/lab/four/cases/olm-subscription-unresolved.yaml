# OLM writes no time in ResolutionFailed.
- name: its channel has left the catalog
  faults: [plan-waits]
  objects:
    - kind: Subscription
      metadata: {name: backup}
      status:
        conditions:
          - {type: CatalogSourcesUnhealthy, status: "False", reason: AllCatalogSourcesHealthy, lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: ResolutionFailed
            status: "True"
            reason: ConstraintsNotSatisfiable
            message: 'constraints not satisfiable: no operators found in channel stable-2 of package backup'
  finds: [warning subscription/openshift-operators/backup]
  says: [stable-2]
- name: its catalog is missing
  faults: [plan-waits]
  objects:
    - &missing
      kind: Subscription
      metadata: {name: backup}
      status:
        conditions:
          - type: CatalogSourcesUnhealthy
            status: "True"
            reason: UnhealthyCatalogSourceFound
            message: targeted catalogsource openshift-marketplace/mirror missing
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [warning subscription/openshift-operators/backup]
- name: its catalog has been missing for only five minutes
  faults: [plan-waits]
  objects: [*missing]
  at: "12:05"
