- name: the instance runs, and has never joined
  objects:
    - &provisioned
      apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
        creationTimestamp: "2024-05-01T12:00:00Z"
      status: {phase: Provisioned}
  finds: [warning machine/openshift-machine-api/worker-2]
  says: [no node has joined]
- name: the provider has made no instance
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
        creationTimestamp: "2024-05-01T12:00:00Z"
      status: {phase: Provisioning}
  finds: [warning machine/openshift-machine-api/worker-2]
  says: [has not created its instance]
- name: no controller has looked at it, so it has no phase
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
        creationTimestamp: "2024-05-01T12:00:00Z"
  finds: [warning machine/openshift-machine-api/worker-2]
- name: a server is still booting
  at: "12:40"
  objects:
    - *provisioned
