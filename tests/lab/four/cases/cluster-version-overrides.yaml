- name: an operator is unmanaged before an update
  faults: [overrides]
  upgrade_to: "4.16"
  finds: [warning clusterversion/version blocks]
  says: [openshift-console-operator/console-operator]
- name: the entry is turned off
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      spec:
        overrides:
          - {group: apps, kind: Deployment, namespace: openshift-console-operator, name: console-operator, unmanaged: false}
  upgrade_to: "4.16"
- name: lifting it would start an update
  faults: [overrides]
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.16.2}}}
  upgrade_to: "4.16"
  finds: [warning clusterversion/version blocks]
  refuses: An update was requested
- name: two entries have the same name
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      spec:
        overrides:
          - {group: apps, kind: Deployment, namespace: openshift-console-operator, name: console-operator, unmanaged: true}
          - {group: "", kind: ServiceAccount, namespace: openshift-console-operator, name: console-operator, unmanaged: true}
  finds: [info clusterversion/version]
  refuses: Two overrides have the same name
