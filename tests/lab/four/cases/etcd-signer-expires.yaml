- name: less than a year is left
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: etcdSignerCAExpirationCritical, severity: critical}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical alert/etcdSignerCAExpirationCritical blocks]
- name: less than two years are left
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: etcdSignerCAExpirationWarning, severity: warning}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/etcdSignerCAExpirationWarning]
- name: the alert is only pending
  alerts:
    - labels: {alertname: etcdSignerCAExpirationWarning, severity: warning}
      state: pending
      activeAt: "2024-05-01T19:30:00Z"
