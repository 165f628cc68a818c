- name: each node has its own finding
  upgrade_to: "4.16"
  alerts:
    - labels:
        alertname: NodeFilesystemAlmostOutOfSpace
        severity: critical
        instance: master-0
        mountpoint: /var
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
    - labels:
        alertname: NodeFilesystemFilesFillingUp
        severity: warning
        instance: worker-1
        mountpoint: /var
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [critical master-0 blocks, warning worker-1]
- name: what fills up is a volume on the node
  alerts:
    - labels:
        alertname: KubePersistentVolumeFillingUp
        severity: critical
        namespace: openshift-monitoring
        persistentvolumeclaim: data-prometheus-k8s-0
        node: worker-0
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
- name: a large image has just been pulled
  alerts:
    - labels: {alertname: NodeFilesystemSpaceFillingUp, severity: warning, instance: worker-1}
      state: pending
      activeAt: "2024-05-01T19:50:00Z"
