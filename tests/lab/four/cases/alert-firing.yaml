- name: a critical alert blocks an update
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: KubeAPIErrorBudgetBurn, severity: critical}
      annotations: {description: Too many requests fail.}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical alert/KubeAPIErrorBudgetBurn blocks]
  says: [Too many requests fail]
- name: so do the warnings that oc objects to
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: PodDisruptionBudgetAtLimit
        severity: warning
        namespace: shop
        poddisruptionbudget: web
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels: {alertname: StorageNotMigrated, severity: info, openShiftUpdatePrecheck: "true"}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/StorageNotMigrated blocks, warning poddisruptionbudget/shop/web blocks]
- name: a warning counts for more if it began during the update
  faults: [updating]
  alerts:
    - labels: {alertname: TargetDown, severity: warning}
      state: firing
      activeAt: "2024-05-01T13:00:00Z"
    - labels: {alertname: PrometheusDuplicateTimestamps, severity: warning}
      state: firing
      activeAt: "2024-05-01T08:00:00Z"
  finds: [info alert/PrometheusDuplicateTimestamps, warning alert/TargetDown]
- name: the alerts of every new cluster, and one that is only pending
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: Watchdog, severity: none}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels: {alertname: AlertmanagerReceiversNotConfigured, severity: warning}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels: {alertname: UpdateAvailable, severity: info}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels: {alertname: KubeAPIErrorBudgetBurn, severity: critical}
      state: pending
      activeAt: "2024-05-01T19:59:00Z"
- name: another check knows the alert
  alerts:
    - labels: {alertname: etcdMembersDown, severity: critical}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
