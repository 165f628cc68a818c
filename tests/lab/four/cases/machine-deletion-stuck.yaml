- name: its node cannot be drained
  objects:
    - &draining
      apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-0
        namespace: openshift-machine-api
        deletionTimestamp: "2024-05-01T12:00:00Z"
      status:
        phase: Deleting
        conditions:
          - type: Drained
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: DrainError
            message: >-
              could not drain machine: error when evicting pods/"web-1" -n "shop": global timeout
              reached: 20s
  finds: [warning machine/openshift-machine-api/worker-0 blocks]
  says: [could not drain machine]
- name: a worker has been leaving for ten minutes
  at: "12:10"
  upgrade_to: "4.16"
  objects:
    - *draining
- name: no update may start while a master is being replaced
  at: "12:10"
  upgrade_to: "4.16"
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: master-0
        namespace: openshift-machine-api
        labels: {machine.openshift.io/cluster-api-machine-role: master}
        deletionTimestamp: "2024-05-01T12:00:00Z"
      status:
        phase: Deleting
        conditions:
          - type: Drainable
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: HookPresent
            message: >-
              Drain operation currently blocked by: [{Name:EtcdQuorumOperator
              Owner:clusteroperator/etcd}]
  finds: [warning machine/openshift-machine-api/master-0 blocks]
  says: [EtcdQuorumOperator]
