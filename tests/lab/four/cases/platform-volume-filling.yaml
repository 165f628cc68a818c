- name: Prometheus's volume is almost full
  alerts:
    - labels:
        alertname: KubePersistentVolumeFillingUp
        severity: critical
        namespace: openshift-monitoring
        persistentvolumeclaim: data-prometheus-k8s-0
        node: worker-0
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical persistentvolumeclaim/openshift-monitoring/data-prometheus-k8s-0 blocks]
- name: the registry cannot write
  alerts:
    - labels: {alertname: ImageRegistryStorageFull, severity: warning}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning alert/ImageRegistryStorageFull]
- name: the volume grows until the next compaction
  alerts:
    - labels:
        alertname: KubePersistentVolumeFillingUp
        severity: warning
        namespace: openshift-monitoring
        persistentvolumeclaim: data-prometheus-k8s-0
        node: worker-0
      state: pending
      activeAt: "2024-05-01T19:40:00Z"
