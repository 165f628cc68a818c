- name: three routers want the ports of two workers, up to 4.12
  faults: [third-router]
  finds: [warning ingresscontroller/openshift-ingress-operator/default blocks]
- name: since 4.13 another condition says it
  faults: [third-router]
  objects:
    - kind: IngressController
      metadata: {name: default}
      spec: {replicas: 4}
      status:
        conditions:
          - type: DeploymentReplicasMinAvailable
            status: "False"
            reason: DeploymentMinimumReplicasNotMet
            message: >-
              2/4 of replicas are available, max unavailable is 1: Some pods are not scheduled:
              Pod "router-default-1" cannot be scheduled: 2 node(s) didn't have free ports
            lastTransitionTime: "2024-05-01T12:00:00Z"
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
