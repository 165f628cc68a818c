# inventory-setting-refused

- variables: &type [openshift_deployment_type]
  releases: 3.6 to 3.11
  when: >-
    !(name in vars) && !has(vars.deployment_type)
  says: is not set
  suspected: true
  advice: Set it to origin or openshift-enterprise, unless you pass it to the installer with -e.
  fails: openshift_deployment=origin
  passes: deployment_type=origin

- variables: *type
  releases: 3.7 to 3.11
  when: vars[name] != null && !(vars[name] in ['origin', 'openshift-enterprise'])
  says: &no_type is neither origin nor openshift-enterprise
  advice: &types The deployment type of OKD is origin.
  fails: $=enterprise
  passes: $=openshift-enterprise

- variables: [deployment_type]
  releases: 3.7 to 3.11
  when: |-
    vars[name] != null
    && !(vars[name] in ['origin', 'openshift-enterprise'])
    && !has(vars.openshift_deployment_type)
  says: *no_type
  advice: *types
  fails: $=okd
  passes: $=origin

- variables: [openshift_deployment_type, deployment_type]
  releases: "3.6"
  when: |-
    vars[name] != null
    && !(vars[name] in ['origin', 'openshift-enterprise', 'online', 'enterprise', 'atomic-enterprise'])
  says: is no known deployment type
  fails: $=okd
  passes: $=enterprise

- variables: [deployment_type]
  releases: 3.6 to 3.7
  when: |-
    vars[name] != null
    && has(vars.openshift_deployment_type)
    && text(vars[name]) != text(vars.openshift_deployment_type)
  says: differs from openshift_deployment_type
  fails: "$=origin\nopenshift_deployment_type=openshift-enterprise"
  passes: "$=origin\nopenshift_deployment_type={{ deployment_type }}"

- variables: [openshift_hostname]
  releases: "3.6"
  when: size(text(vars[name])) > 64
  says: is over 64 characters long
  fails: $={{ 'a' * 65 }}
  passes: $={{ 'a' * 64 }}

- variables: [openshift_hostname]
  releases: 3.7 to 3.9
  when: size(text(vars[name])) > 63
  says: &too_long is over 63 characters long
  fails: &64_characters $={{ 'a' * 64 }}
  passes: &63_characters $={{ 'a' * 63 }}

- variables: [openshift_public_hostname]
  releases: 3.7 to 3.11
  when: size(text(vars[name])) > 63
  says: *too_long
  fails: *64_characters
  passes: *63_characters

- variables: [openshift_kubelet_name_override]
  releases: 3.10 to 3.11
  when: size(text(vars[name])) > 63
  says: *too_long
  fails: *64_characters
  passes: *63_characters

- variables:
    - container_runtime_extra_storage
    - openshift_additional_projects
    - openshift_additional_repos
    - openshift_builddefaults_json
    - openshift_buildoverrides_json
    - openshift_crio_docker_gc_node_selector
    - openshift_hosted_routers
    - openshift_master_admission_plugin_config
    - openshift_master_audit_config
    - openshift_master_htpasswd_users
    - openshift_master_identity_providers
    - openshift_master_image_policy_allowed_registries_for_import
    - openshift_master_image_policy_config
    - openshift_master_oauth_templates
    - openshift_master_open_ports
    - openshift_node_open_ports
  releases: "3.11"
  when: name in outlines && outlines[name].type == 'text' && !outlines[name].isMisread
  says: is text that is not JSON
  advice: Write it as a list or a dictionary, with no quotes around the whole.
  fails: "$=\"{'a': 1}\""
  passes: "$={'a': 1}"

- variables: &providers [openshift_master_identity_providers]
  releases: "3.10"
  when: |-
    name in outlines
    && outlines[name].type == 'json'
    && disabled(vars.openshift_master_manage_htpasswd)
  says: &no_list is JSON text and not a list
  advice: &python In an INI file, write True and False with a capital, so that it is a list.
  fails: "$=[{\"login\": true}]\nopenshift_master_manage_htpasswd=false"
  passes: '$=[{"login": true}]'

- variables: *providers
  releases: "3.11"
  when: |-
    name in outlines
    && outlines[name].type == 'json'
    && !enabled(vars.openshift_master_manage_htpasswd)
  says: *no_list
  advice: *python
  fails: '$=[{"login": true}]'
  passes: '$=[{"login": True}]'

- variables:
    - openshift_docker_insecure_registries
    - openshift_logging_image_prefix
    - openshift_metrics_image_prefix
    - openshift_service_catalog_image_prefix
  releases: "3.11"
  when: |-
    !blank(vars[name])
    && cel.bind(allowed,
      has(vars.openshift_master_image_policy_allowed_registries_for_import)
      ? parsed(vars.openshift_master_image_policy_allowed_registries_for_import)
      : parsed(vars.openshift_master_image_policy_config).allowedRegistriesForImport.map(it, it.domainName),
      (type(vars[name]) == list ? vars[name] : [vars[name]])
      .filter(image, type(image) == string && image != '')
      .map(image, image.split('://')[image.contains('://') ? 1 : 0].split('/')[0].split(':')[0].lowerAscii())
      .exists(host, !allowed.exists(glob, host.matchesGlob(glob.split(':')[0]))))
  says: names a registry that the image policy does not allow
  fails: |
    $=example.com/origin-
    openshift_master_image_policy_config={'allowedRegistriesForImport': [{'domainName': '*.example.com'}]}
  passes: |
    $=https://Mirror-1.example.com:5000/origin-
    openshift_master_image_policy_allowed_registries_for_import=['a', 'mirror-[0-9].*:443']

- variables: [openshift_master_ca_certificate]
  releases: 3.10 to 3.11
  when: |-
    'masters' in groupNames
    && vars[name] != null
    && !(has(parsed(vars[name]).certfile) && has(parsed(vars[name]).keyfile))
  says: lacks certfile or keyfile
  fails: "$={'certfile': '/root/ca.crt'}"
  passes: "$={'certfile': '/root/ca.crt', 'keyfile': '/root/ca.key'}"

- variables: [ansible_service_broker_remove]
  releases: 3.7 to 3.11
  when: enabled(vars[name]) && !disabled(vars.ansible_service_broker_install)
  says: is on, and ansible_service_broker_install is not off
  fails: $=true
  passes: "$=true\nansible_service_broker_install=false"

- variables: [template_service_broker_remove]
  releases: 3.7 to 3.11
  when: enabled(vars[name]) && !disabled(vars.template_service_broker_install)
  says: is on, and template_service_broker_install is not off
  fails: "$=true\ntemplate_service_broker_install=true"
  passes: "$=true\ntemplate_service_broker_install=false"

- variables: &console [openshift_master_console_port]
  releases: 3.9 to 3.11
  when: |-
    vars[name] != null
    && has(vars.openshift_master_api_port)
    && text(vars[name]) != text(vars.openshift_master_api_port)
  says: differs from openshift_master_api_port
  fails: "$=8443\nopenshift_master_api_port=443"
  passes: "$=443\nopenshift_master_api_port=443"

- variables: *console
  releases: 3.9 to 3.11
  when: vars[name] != null && text(vars[name]) != '8443' && !has(vars.openshift_master_api_port)
  says: differs from the API's default port, 8443
  fails: $=443
  passes: $=8443

- variables: [openshift_schedulable]
  releases: 3.9 to 3.11
  when: >-
    'masters' in groupNames && disabled(vars[name])
  says: is off for a master
  advice: From 3.9 the web console runs on the masters, and a default node selector keeps other pods away.
  fails: "[masters]\nm1 $=False"
  passes: "[nodes]\nn1 $=False"

- variables: [openshift_master_cluster_hostname]
  releases: "3.11"
  when: blank(vars[name]) && has(groups.masters) && size(groups.masters) > 1
  says: is not set for several masters
  fails: "[masters]\nm2"
  passes: "$=api.example.com\n[masters]\nm2"

- variables: [groups.nfs]
  releases: 3.7 to 3.11
  when: has(groups.nfs) && size(groups.nfs) > 1
  says: has more than one host
  fails: "[nfs]\nstore[1:2]"
  passes: "[nfs]\nstore1"

- variables: [groups.etcd]
  releases: 3.7 to 3.9
  when: |-
    'masters' in groupNames
    && blank(groups.etcd)
    && !enabled(vars.openshift_master_unsupported_embedded_etcd)
    && !enabled(vars.openshift_node_bootstrap)
  says: has no host, so etcd is embedded in the master
  advice: On a running cluster, move to an external etcd with the 3.7 playbook embedded2external.yml.
  fails: "[etcd]"
  passes: "[etcd]\nm1"
