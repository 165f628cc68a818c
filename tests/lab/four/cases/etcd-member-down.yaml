- name: the operator names the member
  objects:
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
  finds: [critical master-2 blocks]
  says: [2 of 3 members are available]
- name: only etcdctl sees it, and a rollout to the workers is no excuse
  faults: [draining]
  files:
    etcd_info/member_list.json:
      members:
        - ID: 12
          name: master-2
          clientURLs: ["https://127.0.1.12:2379"]
    etcd_info/endpoint_health.json:
      - {endpoint: "https://127.0.1.12:2379", health: false, error: context deadline exceeded}
  finds: [critical master-2 blocks]
- name: its master is rebooting into a new config
  objects:
    - &member-away
      kind: ClusterOperator
      metadata: {name: etcd}
      status:
        conditions:
          - {type: Available, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: Degraded
            status: "True"
            lastTransitionTime: "2024-05-01T19:55:00Z"
            reason: EtcdMembers_UnhealthyMembers
            message: >-
              EtcdMembersDegraded: 2 of 3 members are available, master-2 is unhealthy
    - &masters-updating
      kind: MachineConfigPool
      metadata: {name: master}
      status:
        conditions:
          - {type: Updated, status: "False", lastTransitionTime: "2024-05-01T19:30:00Z"}
          - {type: Updating, status: "True", lastTransitionTime: "2024-05-01T19:30:00Z"}
    - &new-config
      apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfig
      metadata: {name: rendered-master-2}
    - &rebooting
      kind: Node
      metadata:
        name: master-2
        annotations:
          machineconfiguration.openshift.io/desiredConfig: rendered-master-2
          machineconfiguration.openshift.io/state: Working
- name: that reboot still blocks an update
  upgrade_to: "4.16"
  objects:
    - *member-away
    - *masters-updating
    - *new-config
    - *rebooting
  finds: [critical master-2 blocks]
- name: the unixs endpoint of 4.8 fails on a healthy member
  upgrade_to: "4.16"
  files:
    etcd_info/member_list.json:
      members:
        - ID: 12
          name: master-2
          clientURLs: ["https://127.0.1.12:2379", "unixs://127.0.1.12:0"]
    etcd_info/endpoint_health.json:
      - {endpoint: "https://127.0.1.12:2379", health: true}
      - {endpoint: "unixs://127.0.1.12:0", health: false, error: context deadline exceeded}
- name: a master is gone
  upgrade_to: "4.16"
  objects:
    - kind: Node
      metadata:
        name: master-2
        labels: {node-role.kubernetes.io/master: null, node-role.kubernetes.io/control-plane: null}
  finds: [critical etcd blocks]
