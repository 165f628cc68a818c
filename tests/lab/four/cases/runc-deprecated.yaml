- name: the workers were kept on runc
  faults: [runc-on-4.18]
  finds: [info machineconfigpool/worker]
- name: on 4.17, runc is still the default
  faults: [runc-on-4.18]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        desired: {version: 4.17.12}
        history:
          - {state: Completed, version: 4.17.12, startedTime: "2024-04-01T08:00:00Z",
             completionTime: "2024-04-01T09:00:00Z"}
- name: a ContainerRuntimeConfig may have chosen the runtime, and the deletion would change nothing
  faults: [runc-on-4.18]
  objects:
    - kind: MachineConfigPool
      metadata: {name: worker}
      spec:
        configuration:
          source:
            - name: 00-override-worker-generated-crio-default-container-runtime
            - name: 99-worker-generated-containerruntime
  finds: [info machineconfigpool/worker]
  refuses: ContainerRuntimeConfig
- name: a rollout is under way
  faults: [runc-on-4.18, draining]
  finds: [info machineconfigpool/worker]
  refuses: finish its present rollout
- name: a custom pool inherits the config
  faults: [runc-on-4.18]
  objects:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
      metadata: {name: infra}
      spec:
        nodeSelector: {matchLabels: {node-role.kubernetes.io/infra: ""}}
  finds: [info machineconfigpool/worker]
  refuses: The custom pools would reboot
- name: the pool is degraded
  faults: [runc-on-4.18, os-update-fails]
  finds: [info machineconfigpool/worker]
  refuses: the pool is degraded
- name: the masters, while etcd lacks a member
  faults: [runc-on-4.18]
  objects:
    - kind: MachineConfigPool
      metadata: {name: worker}
      spec: {configuration: {source: []}}
    - kind: MachineConfigPool
      metadata: {name: master}
      spec:
        configuration:
          source: [{name: 00-override-master-generated-crio-default-container-runtime}]
    - kind: ClusterOperator
      metadata: {name: etcd}
      status:
        conditions:
          - {type: Available, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: Degraded
            status: "True"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: EtcdMembers_UnhealthyMembers
            message: >-
              EtcdMembersDegraded: 2 of 3 members are available, master-2 is unhealthy
  finds: [info machineconfigpool/master]
  refuses: etcd is not known to be healthy
