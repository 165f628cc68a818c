- name: an installed operator ends at 4.15
  faults: [not-ready-for-4.16]
  upgrade_to: "4.16"
  finds:
    - warning clusterserviceversion/openshift-operators/ledger.v1.4.0 blocks
    - warning clusteroperator/operator-lifecycle-manager blocks
    - warning clusterversion/version blocks
- name: that does not bar a patch update
  faults: [not-ready-for-4.16]
  upgrade_to: 4.15.12
- name: an operator objects, and the ClusterVersion does not say so yet
  faults: [manual-credentials]
  upgrade_to: "4.16"
  finds: [warning clusteroperator/cloud-credential blocks]
- name: a running update sets the condition
  faults: [updating]
  at: "12:20"
