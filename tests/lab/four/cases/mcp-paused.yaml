- name: a new config has been waiting for hours
  faults: [pool-paused]
  finds: [warning machineconfigpool/worker blocks]
- name: nothing is waiting
  objects:
    - &paused
      kind: MachineConfigPool
      metadata: {name: worker}
      spec: {paused: true}
- name: nothing is waiting, and the pool is not Updated only because a node is cordoned
  faults: [cordoned]
  objects:
    - *paused
    - kind: MachineConfigPool
      metadata: {name: worker}
      status:
        conditions:
          - {type: Updated, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - {type: Updating, status: "False", lastTransitionTime: "2024-05-01T12:00:00Z"}
- name: an update would leave the workers behind
  upgrade_to: "4.16"
  objects:
    - *paused
  finds: [warning machineconfigpool/worker blocks]
- name: the control plane is being updated
  faults: [pool-paused, updating]
  finds: [info machineconfigpool/worker]
  refuses: an update is under way
- name: the workers wait on 4.14 for the second EUS hop
  faults: [pool-paused]
  upgrade_to: "4.16"
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      spec: {channel: eus-4.16}
    - kind: Node
      metadata: {name: worker-0}
      status: {nodeInfo: {kubeletVersion: v1.27.10+28ed2d7}}
    - kind: Node
      metadata: {name: worker-1}
      status: {nodeInfo: {kubeletVersion: v1.27.10+28ed2d7}}
  finds: [info machineconfigpool/worker]
  refuses: reboot only once
- name: the new config was deleted
  faults: [pool-paused]
  objects:
    - {kind: MachineConfig, metadata: {name: rendered-worker-2, labels: {lab/gone: ""}}}
  finds: [warning machineconfigpool/worker blocks]
  refuses: rendered-worker-2 was not found
- name: the pool is degraded
  faults: [pool-paused, os-update-fails]
  finds: [warning machineconfigpool/worker blocks]
  refuses: the pool is degraded
- name: the masters, while etcd lacks a member
  upgrade_to: "4.16"
  objects:
    - &masters
      kind: MachineConfigPool
      metadata: {name: master}
      spec: {paused: true}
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
  finds: [warning machineconfigpool/master blocks]
  refuses: etcd is not known to be healthy
- name: the masters, while only an alert says that etcd has no leader
  upgrade_to: "4.16"
  objects:
    - *masters
  alerts:
    - labels:
        alertname: etcdNoLeader
        severity: critical
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning machineconfigpool/master blocks]
  refuses: etcd is not known to be healthy
- name: the masters would reboot together
  faults: [two-masters-at-once]
  upgrade_to: "4.16"
  objects:
    - *masters
  finds: [warning machineconfigpool/master blocks]
  refuses: several masters at once
