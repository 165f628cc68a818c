# unsupported-configuration: what openshift_enable_unsupported_configurations waives.

# The installer copies the openshift_hosted_ forms to the newer names before it checks.
- variables:
    - openshift_logging_storage_kind
    - openshift_loggingops_storage_kind
    - openshift_metrics_storage_kind
    - openshift_hosted_logging_storage_kind
    - openshift_hosted_loggingops_storage_kind
    - openshift_hosted_metrics_storage_kind
  releases: 3.9 to 3.11
  when: vars[name] == 'nfs' && !enabled(vars.openshift_enable_unsupported_configurations)
  says: is nfs
  fails: $=nfs
  passes: "$=nfs\nopenshift_enable_unsupported_configurations=True"

- variables:
    - openshift_hosted_registry_storage_kind
    - openshift_prometheus_storage_kind
    - openshift_prometheus_alertbuffer_storage_kind
    - openshift_prometheus_alertmanager_storage_kind
  releases: 3.9 to 3.10
  when: vars[name] == 'nfs' && !enabled(vars.openshift_enable_unsupported_configurations)
  says: is nfs
  fails: $=nfs
  passes: $=object

- variables: [openshift_use_dnsmasq, openshift_node_dnsmasq_install_network_manager_hook]
  releases: 3.6 to 3.10
  when: disabled(vars[name]) && !enabled(vars.openshift_enable_unsupported_configurations)
  says: is off
  fails: $=False
  passes: $=yes

- variables:
    - openshift_hosted_registry_storage_kind
    - openshift_hosted_etcd_storage_kind
    - openshift_hosted_logging_storage_kind
    - openshift_hosted_loggingops_storage_kind
    - openshift_hosted_metrics_storage_kind
    - openshift_logging_storage_kind
    - openshift_loggingops_storage_kind
    - openshift_metrics_storage_kind
    - openshift_prometheus_storage_kind
    - openshift_prometheus_alertbuffer_storage_kind
    - openshift_prometheus_alertmanager_storage_kind
  releases: 3.7 to 3.11
  when: |-
    vars[name] == 'dynamic'
    && !enabled(vars.openshift_master_dynamic_provisioning_enabled)
    && !has(vars.openshift_cloudprovider_kind)
    && !disabled(vars.dynamic_volumes_check)
    && !enabled(vars.openshift_enable_unsupported_configurations)
  says: is dynamic, with neither a cloud provider nor dynamic provisioning
  advice: If a provisioner is in place, set openshift_master_dynamic_provisioning_enabled=True.
  fails: $=dynamic
  passes: "$=dynamic\ndynamic_volumes_check=False"

- variables: [openshift_hosted_registry_storage_glusterfs_ips]
  releases: 3.6 to 3.11
  when: |-
    !blank(vars[name])
    && vars.openshift_hosted_registry_storage_kind == 'glusterfs'
    && has(groups.glusterfs_registry)
    && !enabled(vars.openshift_enable_unsupported_configurations)
  says: names an existing GlusterFS cluster, and the group glusterfs_registry asks for a new one
  fails: "openshift_hosted_registry_storage_kind=glusterfs\n$=['192.0.2.1']\n[glusterfs_registry]"
  passes: "openshift_hosted_registry_storage_kind=glusterfs\n$=['192.0.2.1']\n[glusterfs]"

- variables: [openshift_hosted_registry_storage_kind]
  releases: 3.6 to 3.11
  when: |-
    vars[name] == 'glusterfs'
    && !has(vars.openshift_hosted_registry_storage_glusterfs_ips)
    && !has(groups.glusterfs_registry)
    && !has(groups.glusterfs)
    && !enabled(vars.openshift_enable_unsupported_configurations)
  says: is glusterfs, with no GlusterFS group and no addresses of an existing cluster
  fails: $=glusterfs
  passes: "$=glusterfs\n[glusterfs]\ng1"

- variables: [openshift_hosted_prometheus_deploy, openshift_hosted_grafana_deploy]
  releases: "3.11"
  when: enabled(vars[name]) && !enabled(vars.openshift_enable_unsupported_configurations)
  says: asks for what the cluster monitoring operator has replaced
  fails: $=true
  passes: $=false
