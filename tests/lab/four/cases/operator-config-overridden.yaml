- name: an override of etcd bars a minor update
  objects:
    - &etcd
      apiVersion: operator.openshift.io/v1
      kind: Etcd
      metadata: {name: cluster}
      spec:
        managementState: Managed
        unsupportedConfigOverrides: {useUnsupportedUnsafeNonHANonProductionUnstableEtcd: true}
  upgrade_to: "4.16"
  finds: [warning etcd/cluster blocks]
  says: [useUnsupportedUnsafeNonHANonProductionUnstableEtcd]
- name: it does not bar a patch update
  objects: [*etcd]
  upgrade_to: 4.15.12
  finds: [info etcd/cluster]
- name: the field is null, as the installer writes it
  files:
    cluster-scoped-resources/operator.openshift.io/etcds/cluster.yaml:
      apiVersion: operator.openshift.io/v1
      kind: Etcd
      metadata: {name: cluster}
      spec: {managementState: Managed, unsupportedConfigOverrides: null}
  upgrade_to: "4.16"
- name: the network operator does not read the field, and does not object
  objects:
    - {apiVersion: config.openshift.io/v1, kind: ClusterOperator, metadata: {name: network}}
    - apiVersion: operator.openshift.io/v1
      kind: Network
      metadata: {name: cluster}
      spec: {managementState: Managed, unsupportedConfigOverrides: {leftover: true}}
  upgrade_to: "4.16"
  finds: [info network/cluster]
