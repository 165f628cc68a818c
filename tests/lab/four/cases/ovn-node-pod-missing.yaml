- name: a node that is Ready has no OVN pod, so drained pods would get no network there
  upgrade_to: "4.16"
  alerts:
    - labels: {alertname: NodeWithoutOVNKubeNodePodRunning, severity: warning, node: worker-1}
      state: firing
      activeAt: "2024-05-01T12:00:00Z"
  finds: [warning worker-1 blocks]
- name: the node is joining
  alerts:
    - labels: {alertname: NodeWithoutOVNKubeNodePodRunning, severity: warning, node: worker-1}
      state: pending
      activeAt: "2024-05-01T19:58:00Z"
