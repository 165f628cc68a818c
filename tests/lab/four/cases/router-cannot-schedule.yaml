- name: four routers want the ports of two workers
  faults: [third-router]
  finds: [warning ingresscontroller/openshift-ingress-operator/default blocks]
- name: up to 4.12, another condition says it
  faults: [third-router]
  objects:
    - kind: IngressController
      metadata: {name: default}
      status:
        conditions:
          - {type: PodsScheduled, status: "False", message: no free ports, lastTransitionTime: "2024-05-01T12:00:00Z"}
  finds: [warning ingresscontroller/openshift-ingress-operator/default blocks]
- name: a router has waited five minutes for its node
  faults: [third-router]
  at: "12:05"
- name: no router runs, so fewer would not help
  faults: [third-router]
  objects:
    - {kind: IngressController, metadata: {name: default}, status: {availableReplicas: 0}}
  finds: [warning ingresscontroller/openshift-ingress-operator/default blocks]
  refuses: Give it more nodes
- name: a node is cordoned
  faults: [third-router, cordoned]
  finds: [warning ingresscontroller/openshift-ingress-operator/default blocks]
  refuses: worker-0 is out of service
