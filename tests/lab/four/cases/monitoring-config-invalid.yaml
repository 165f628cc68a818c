- name: the ConfigMap for user workloads has a YAML error
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: monitoring}
      status:
        conditions:
          - type: Degraded
            status: "True"
            reason: UserWorkloadInvalidConfiguration
            message: 'the "user-workload-monitoring-config" ConfigMap could not be parsed: yaml: line 4: did not find expected key'
            lastTransitionTime: "2024-05-01T12:00:00Z"
  finds: [critical clusteroperator/monitoring blocks]
  says: [line 4]
- name: a field that the next minor refuses does not bar a patch update
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: monitoring}
      status:
        conditions:
          - {type: Upgradeable, status: "False", reason: InvalidConfiguration, message: unknown field "retension", lastTransitionTime: "2024-05-01T12:00:00Z"}
  upgrade_to: 4.15.12
  finds: [info clusteroperator/monitoring]
- name: Prometheus does not roll out
  objects:
    - apiVersion: config.openshift.io/v1
      kind: ClusterOperator
      metadata: {name: monitoring}
      status:
        conditions:
          - {type: Degraded, status: "True", reason: UpdatingPrometheusFailed, message: context deadline exceeded, lastTransitionTime: "2024-05-01T12:00:00Z"}
