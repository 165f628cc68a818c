# OLM has carried out the plan.
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-backup, namespace: openshift-operators}
status: {phase: Complete}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: backup.v2.2.0, namespace: openshift-operators}
spec: {displayName: Backup, install: {strategy: deployment}}
status: {phase: Succeeded}
