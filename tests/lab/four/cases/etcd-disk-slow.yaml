- name: both levels of the alert are one finding
  alerts:
    - labels:
        alertname: etcdHighFsyncDurations
        severity: warning
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels:
        alertname: etcdHighFsyncDurations
        severity: critical
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical alert/etcdHighFsyncDurations blocks]
- name: the warning means half a second for a write, which is too slow for an update
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: etcdHighFsyncDurations
        severity: warning
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/etcdHighFsyncDurations blocks]
- name: the network is slow and the disk only for a moment
  alerts:
    - labels:
        alertname: etcdMemberCommunicationSlow
        severity: warning
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels:
        alertname: etcdHighCommitDurations
        severity: warning
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: pending
      activeAt: "2024-05-01T19:58:00Z"
