# removed-inventory-variable: each variable that an installer refuses, with its successor.

- releases: "3.11"
  remedy: rename
  variables:
    openshift_hosted_logging_deploy: openshift_logging_install_logging
    openshift_hosted_logging_enable_ops_cluster: openshift_logging_use_ops
    openshift_hosted_logging_hostname: openshift_logging_kibana_hostname
    openshift_hosted_logging_ops_hostname: openshift_logging_kibana_ops_hostname
    openshift_hosted_logging_image_pull_secret: openshift_logging_image_pull_secret
    openshift_hosted_logging_master_public_url: openshift_logging_master_public_url
    openshift_hosted_logging_journal_source: openshift_logging_fluentd_journal_source
    openshift_hosted_logging_journal_read_from_head: openshift_logging_fluentd_journal_read_from_head
    openshift_hosted_logging_elasticsearch_instance_ram: openshift_logging_es_memory_limit
    openshift_hosted_logging_elasticsearch_ops_instance_ram: openshift_logging_es_ops_memory_limit
    openshift_hosted_logging_storage_access_modes: openshift_logging_storage_access_modes
    openshift_hosted_logging_storage_kind: openshift_logging_storage_kind
    openshift_hosted_logging_storage_host: openshift_logging_storage_host
    openshift_hosted_logging_storage_labels: openshift_logging_storage_labels
    openshift_hosted_logging_storage_volume_size: openshift_logging_storage_volume_size
    openshift_hosted_loggingops_storage_kind: openshift_loggingops_storage_kind
    openshift_hosted_loggingops_storage_host: openshift_loggingops_storage_host
    openshift_hosted_loggingops_storage_labels: openshift_loggingops_storage_labels
    openshift_hosted_loggingops_storage_volume_size: openshift_loggingops_storage_volume_size
    openshift_hosted_metrics_storage_kind: openshift_metrics_storage_kind
    openshift_hosted_metrics_storage_host: openshift_metrics_storage_host
    openshift_hosted_metrics_storage_labels: openshift_metrics_storage_labels
    openshift_hosted_metrics_storage_volume_size: openshift_metrics_storage_volume_size
    openshift_hosted_metrics_storage_access_modes: openshift_metrics_storage_access_modes
    openshift_hosted_metrics_storage_nfs_directory: openshift_metrics_storage_nfs_directory
    openshift_hosted_metrics_storage_volume_name: openshift_metrics_storage_volume_name
    openshift_hosted_metrics_deploy: openshift_metrics_install_metrics

- releases: "3.11"
  remedy: drop
  variables:
    oreg_auth_credentials_replace:

- releases: "3.11"
  remedy: regroup
  variables:
    openshift_node_labels: the labels of openshift_node_groups

- releases: "3.11"
  remedy: !advise >-
    Give each argument to the node's group as an edit, such as
    {'key': 'kubeletArguments.max-pods', 'value': ['250']}.
  variables:
    openshift_node_kubelet_args: the edits of openshift_node_groups

- releases: 3.10 to 3.11
  remedy: !advise >-
    A node then goes by its host's own name. Where that differs on a running node,
    set openshift_kubelet_name_override to the node's name instead.
  variables:
    openshift_hostname:

- releases: 3.10 to 3.11
  remedy: !advise >-
    A node then uses the address that its name resolves to. Confirm that this is its present one.
  variables:
    openshift_set_node_ip:

- releases: "3.11"
  remedy: !advise It serves masters and nodes alike, so confirm that both reach that registry.
  variables:
    oreg_url_master: oreg_url
    oreg_url_node: oreg_url

- releases: "3.11"
  remedy: !advise "The successor takes a dictionary, such as {'region': 'infra'}."
  variables:
    openshift_hosted_logging_curator_nodeselector: openshift_logging_curator_nodeselector
    openshift_hosted_logging_curator_ops_nodeselector: openshift_logging_curator_ops_nodeselector
    openshift_hosted_logging_elasticsearch_nodeselector: openshift_logging_es_nodeselector
    openshift_hosted_logging_elasticsearch_ops_nodeselector: openshift_logging_es_ops_nodeselector
    openshift_hosted_logging_kibana_nodeselector: openshift_logging_kibana_nodeselector
    openshift_hosted_logging_kibana_ops_nodeselector: openshift_logging_kibana_ops_nodeselector
    openshift_hosted_logging_fluentd_nodeselector_label: openshift_logging_fluentd_nodeselector

- releases: "3.11"
  remedy: !advise The successor takes only the host name of this URL.
  variables:
    openshift_hosted_metrics_public_url: openshift_metrics_hawkular_hostname

- releases: "3.11"
  remedy: !advise >-
    The playbooks may have ignored it, so give the successor the value that is really in use.
  variables:
    logging_ops_hostname: openshift_logging_kibana_ops_hostname
    openshift_hosted_logging_elasticsearch_cluster_size: openshift_logging_es_cluster_size
    openshift_hosted_logging_elasticsearch_ops_cluster_size: openshift_logging_es_ops_cluster_size
    openshift_hosted_logging_elasticsearch_pvc_prefix: openshift_logging_es_pvc_prefix

- releases: 3.9 to 3.11
  remedy: !advise Serve the files over HTTPS, and list their URLs there.
  variables:
    openshift_master_extension_scripts: openshift_web_console_extension_script_urls
    openshift_master_extension_stylesheets: openshift_web_console_extension_stylesheet_urls
    openshift_master_extensions: openshift_web_console_extension_script_urls

- releases: 3.10 to 3.11
  remedy: !advise The successor takes a whole image name, with its registry and tag.
  variables:
    openshift_cockpit_deployer_basename: openshift_cockpit_deployer_image
    openshift_cockpit_deployer_prefix: openshift_cockpit_deployer_image
    openshift_cockpit_deployer_version: openshift_cockpit_deployer_image

# The installer names successors for these that 3.10 refuses and 3.11 does not read.
- releases: "3.11"
  remedy: !advise Each successor takes a whole image name, with its registry and tag.
  variables:
    openshift_hosted_logging_deployer_prefix: openshift_logging_COMPONENT_image
    openshift_hosted_logging_deployer_version: openshift_logging_COMPONENT_image
    openshift_hosted_metrics_deployer_prefix: openshift_metrics_COMPONENT_image
    openshift_hosted_metrics_deployer_version: openshift_metrics_COMPONENT_image

# The two misspellings are the installer's.
- releases: "3.10"
  remedy: !advise The successor takes a whole image name, with its registry and tag.
  variables:
    openshift_descheduler_image_prefix: openshift_descheduler_image
    openshift_descheduler_image_version: openshift_descheduler_image
    openshift_docker_gc_version: openshift_docker_gc_image
    openshift_grafana_proxy_image_prefix: openshift_grafana_proxy_image
    openshift_grafana_proxy_image_version: openshift_grafana_proxy_image
    openshift_logging_curator_image_prefix: openshift_logging_curator_image
    openshift_logging_curator_image_version: openshift_logging_curator_image
    openshift_logging_elasticsearch_image_prefix: openshift_logging_elasticsearch_image
    openshift_logging_elasticsearch_image_version: openshift_logging_elasticsearch_image
    openshift_logging_elasticsearch_proxy_image_prefix: openshift_logging_elasticsearch_proxy_image
    openshift_logging_elasticsearch_proxy_image_version: openshift_logging_elasticsearch_proxy_image
    openshift_logging_fluentd_image_prefix: openshift_logging_fluentd_image
    openshift_logging_fluentd_image_version: openshift_logging_fluentd_image
    openshift_logging_image_prefix: openshift_logging_COMPONENT_image
    openshift_logging_image_verion: openshift_logging_COMPONENT_image
    openshift_logging_kibana_image_prefix: openshift_logging_kibana_image
    openshift_logging_kibana_image_version: openshift_logging_kibana_image
    openshift_logging_kibana_proxy_image_prefix: openshift_logging_kibana_proxy_image
    openshift_logging_kibana_proxy_image_version: openshift_logging_kibana_proxy_image
    openshift_logging_mux_image_prefix: openshift_logging_mux_image
    openshift_logging_mux_image_version: openshift_logging_mux_image
    openshift_metrics_image_prefix: openshift_metrics_COMPONENT_image
    openshift_metrics_image_version: openshift_metrics_COMPONENT_image
    openshift_prometheus_alertbuffer_image_prefix: openshift_prometheus_alertbuffer_image
    openshift_prometheus_alertbuffer_image_version: openshift_prometheus_alertbuffer_image
    openshift_prometheus_alertmanager_image_version: openshift_prometheus_alertmanager_image
    openshift_prometheus_altermanager_image_prefix: openshift_prometheus_alertmanager_image
    openshift_prometheus_image_prefix: openshift_prometheus_image
    openshift_prometheus_image_version: openshift_prometheus_image
    openshift_prometheus_node_exporter_image_prefix: openshift_prometheus_node_exporter_image
    openshift_prometheus_node_exporter_image_version: openshift_prometheus_node_exporter_image
    openshift_prometheus_proxy_image_prefix: openshift_prometheus_proxy_image
    openshift_prometheus_proxy_image_version: openshift_prometheus_proxy_image
    openshift_storage_glusterfs_block_version: openshift_storage_glusterfs_block_image
    openshift_storage_glusterfs_heketi_version: openshift_storage_glusterfs_heketi_image
    openshift_storage_glusterfs_registry_block_version: openshift_storage_glusterfs_registry_block_image
    openshift_storage_glusterfs_registry_heketi_version: openshift_storage_glusterfs_registry_heketi_image
    openshift_storage_glusterfs_registry_s3_version: openshift_storage_glusterfs_registry_s3_image
    openshift_storage_glusterfs_registry_version: openshift_storage_glusterfs_registry_image
    openshift_storage_glusterfs_s3_version: openshift_storage_glusterfs_s3_image
    openshift_storage_glusterfs_version: openshift_storage_glusterfs_image
    openshift_web_console_image_name: openshift_web_console_image
    openshift_web_console_prefix: openshift_web_console_image
    openshift_web_console_version: openshift_web_console_image
