- name: one master is out of memory
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: ExtremelyHighIndividualControlPlaneMemory
        severity: critical
        instance: master-1
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical master-1 blocks]
- name: the masters together are busy
  alerts:
    - labels: {alertname: HighOverallControlPlaneCPU, severity: warning}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/HighOverallControlPlaneCPU]
- name: a short peak
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: ExtremelyHighIndividualControlPlaneCPU
        severity: critical
        instance: master-1
      state: pending
      activeAt: "2024-05-01T19:58:00Z"
