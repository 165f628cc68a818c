- name: an update waits for approval
  faults: [plan-waits]
  finds: [info installplan/openshift-operators/install-backup]
  says: [backup.v2.2.0]
- name: it is approved, and OLM has not acted
  faults: [plan-waits]
  objects:
    - {kind: InstallPlan, metadata: {name: install-backup}, spec: {approved: true}}
  finds: [info installplan/openshift-operators/install-backup]
  refuses: OLM has not acted
- name: the Subscription does not follow the plan that waits
  faults: [plan-waits]
  objects:
    - {kind: Subscription, metadata: {name: backup}, status: {installPlanRef: null}}
