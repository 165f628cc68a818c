# OLM has carried out the plan.
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {name: install-backup, namespace: openshift-operators}
status: {phase: Complete}
