- name: too many machines have been unhealthy for hours
  objects:
    - &halted
      apiVersion: machine.openshift.io/v1beta1
      kind: MachineHealthCheck
      metadata: {name: workers, namespace: openshift-machine-api}
      spec: {maxUnhealthy: 40%}
      status:
        conditions:
          - type: RemediationAllowed
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: TooManyUnhealthy
            message: >-
              Remediation is not allowed, the number of not started or unhealthy machines exceeds
              maxUnhealthy (total: 2, unhealthy: 2, maxUnhealthy: 40%)
  finds: [warning machinehealthcheck/openshift-machine-api/workers blocks]
  says: [exceeds maxUnhealthy]
- name: new machines are joining
  at: "12:10"
  objects:
    - *halted
- name: an update has to wait for them
  at: "12:10"
  upgrade_to: "4.16"
  objects:
    - *halted
  finds: [warning machinehealthcheck/openshift-machine-api/workers blocks]
- name: the status of a paused health check is out of date
  faults: [health-check-paused]
  upgrade_to: "4.16"
  objects:
    - *halted
