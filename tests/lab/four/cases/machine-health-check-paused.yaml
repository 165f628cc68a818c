- name: it was not resumed after the update
  faults: [health-check-paused]
  finds: [info machinehealthcheck/openshift-machine-api/workers]
- name: it is paused for the running update
  faults: [health-check-paused, updating]
- name: the workers are still rebooting
  faults: [health-check-paused, draining]
  finds: [info machinehealthcheck/openshift-machine-api/workers]
  refuses: Nodes are rebooting
- name: a node is down
  faults: [health-check-paused]
  objects:
    - kind: Node
      metadata: {name: worker-1}
      status:
        conditions:
          - {type: Ready, status: "Unknown", lastTransitionTime: "2024-05-01T12:00:00Z"}
  finds: [info machinehealthcheck/openshift-machine-api/workers]
  refuses: A node is not Ready
- name: it would delete a failed Machine at once
  faults: [health-check-paused]
  objects:
    - apiVersion: machine.openshift.io/v1beta1
      kind: Machine
      metadata:
        name: worker-2
        namespace: openshift-machine-api
      status: {phase: Failed, errorMessage: "error launching instance: unknown instance type"}
  finds: [info machinehealthcheck/openshift-machine-api/workers]
  refuses: at once
