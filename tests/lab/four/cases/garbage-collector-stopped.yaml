- name: it has not synced for hours
  alerts:
    - labels:
        alertname: GarbageCollectorSyncFailed
        severity: warning
        pod: kube-controller-manager-master-0
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/GarbageCollectorSyncFailed]
- name: a conversion webhook is restarting
  alerts:
    - labels: {alertname: GarbageCollectorSyncFailed, severity: warning}
      state: pending
      activeAt: "2024-05-01T19:55:00Z"
