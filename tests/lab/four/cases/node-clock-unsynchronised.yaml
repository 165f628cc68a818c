- name: a node reaches no time server, and its clock has drifted
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: NodeClockNotSynchronising
        severity: critical
        instance: worker-0
        pod: node-exporter-x7k2p
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels:
        alertname: NodeClockSkewDetected
        severity: warning
        instance: worker-0
        pod: node-exporter-x7k2p
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical worker-0 blocks]
  says: [NodeClockSkewDetected]
- name: chrony has only just started
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: NodeClockNotSynchronising, severity: critical, instance: worker-0}
      state: pending
      activeAt: "2024-05-01T19:58:00Z"
