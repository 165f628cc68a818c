- name: a member has raised NOSPACE
  files:
    etcd_info/member_list.json:
      members:
        - ID: 12
          name: master-2
          clientURLs: ["https://127.0.1.12:2379"]
    etcd_info/endpoint_status.json:
      - {Endpoint: "https://127.0.1.12:2379", Status: {dbSize: 8589934592}}
    etcd_info/alarm_list.json:
      alarms: [{memberID: 12, alarm: 1}]
  finds: [critical master-2 blocks]
  says: [NOSPACE]
- name: 7 of 8 GiB are used
  upgrade_to: "4.16"
  files:
    etcd_info/member_list.json:
      members:
        - ID: 12
          name: master-2
          clientURLs: ["https://127.0.1.12:2379"]
    etcd_info/endpoint_status.json:
      - {Endpoint: "https://127.0.1.12:2379", Status: {dbSize: 7516192768}}
  finds: [warning master-2 blocks]
  says: [7168 of 8192 MiB]
- name: the same size under a quota of 16 GiB
  upgrade_to: "4.16"
  files:
    etcd_info/member_list.json:
      members:
        - ID: 12
          name: master-2
          clientURLs: ["https://127.0.1.12:2379"]
    etcd_info/endpoint_status.json:
      - {Endpoint: "https://127.0.1.12:2379", Status: {dbSize: 7516192768, dbSizeQuota: 17179869184}}
- name: the alert at 85% is critical
  alerts:
    - labels:
        alertname: etcdDatabaseQuotaLowSpace
        severity: critical
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical alert/etcdDatabaseQuotaLowSpace blocks]
- name: the alert at 65% is only a note
  alerts:
    - labels:
        alertname: etcdDatabaseQuotaLowSpace
        severity: info
        instance: "127.0.1.11:9979"
        pod: etcd-master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [info alert/etcdDatabaseQuotaLowSpace]
