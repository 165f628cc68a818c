- name: the routers are down, and two operators with them
  faults: [ingress-down]
  finds:
    - critical clusteroperator/ingress blocks
    - warning clusteroperator/authentication blocks
    - critical clusteroperator/console blocks
- name: they have been down for three minutes of an update
  faults: [ingress-down, updating]
  at: "12:03"
- name: the same three minutes count for the verdict
  faults: [ingress-down, updating]
  at: "12:03"
  upgrade_to: "4.16"
  finds:
    - critical clusteroperator/ingress blocks
    - warning clusteroperator/authentication blocks
    - critical clusteroperator/console blocks
- name: an operator has never reported, and no update is under way
  objects:
    - {kind: ClusterOperator, metadata: {name: console}, status: {conditions: null, versions: null}}
  upgrade_to: "4.16"
  finds: [critical clusteroperator/console blocks]
- name: an update has made the object of an operator that it has not started yet
  faults: [updating]
  objects:
    - {apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: olm}, spec: {}}
  at: "12:10"
