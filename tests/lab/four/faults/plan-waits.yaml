# An update of an operator waits for approval.
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: backup, namespace: openshift-operators}
spec: {name: backup, source: mirror, sourceNamespace: openshift-marketplace, installPlanApproval: Manual}
status:
  lastUpdated: "2024-05-01T12:00:00Z"
  installPlanRef: {name: install-backup, namespace: openshift-operators}
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-backup, namespace: openshift-operators}
spec: {approval: Manual, approved: false, clusterServiceVersionNames: [backup.v2.2.0]}
status: {phase: RequiresApproval, catalogSources: [mirror]}
