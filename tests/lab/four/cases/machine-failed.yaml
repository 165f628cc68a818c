- name: a failed worker does not block an update
  upgrade_to: "4.16"
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
      status: {phase: Failed, errorMessage: "error launching instance: unknown instance type"}
  finds: [warning machine/openshift-machine-api/worker-2]
  says: [unknown instance type]
- name: a master's instance is gone
  upgrade_to: "4.16"
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: master-0
        namespace: openshift-machine-api
        labels: {machine.openshift.io/cluster-api-machine-role: master}
      status: {phase: Failed, errorMessage: "can't find created instance", nodeRef: {name: master-0}}
  finds: [critical machine/openshift-machine-api/master-0 blocks]
  says: [Check etcd's members]
- name: the controller is still trying
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
      status:
        phase: Provisioning
        conditions:
          - type: InstanceExists
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: InstanceNotCreated
            message: Instance has not been created
