- name: it is reported, and does not block an update
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: SystemMemoryExceedsReservation, severity: warning, node: worker-0}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning worker-0]
- name: a short peak
  alerts:
    - labels: {alertname: SystemMemoryExceedsReservation, severity: warning, node: worker-0}
      state: pending
      activeAt: "2024-05-01T19:55:00Z"
