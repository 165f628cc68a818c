---
# Private to the role. Each option is one quoted --name=value, so that no value can be shell or another option.

_ocp_fix_lists:
  inventory: "{{ ocp_fix_inventory.split(',') if ocp_fix_inventory is string else ocp_fix_inventory }}"
  source_args: "{{ ocp_fix_source_args.split(',') if ocp_fix_source_args is string else ocp_fix_source_args }}"
  skip: "{{ ocp_fix_skip.split(',') if ocp_fix_skip is string else ocp_fix_skip }}"
  only: "{{ ocp_fix_only.split(',') if ocp_fix_only is string else ocp_fix_only }}"
  choose: "{{ ocp_fix_choose.split(',') if ocp_fix_choose is string else ocp_fix_choose }}"

# Ansible 2.4 does not name its sources, only the file that each host came from.
_ocp_fix_inventory: >-
  {{ _ocp_fix_lists.inventory | select | list
     or (ansible_inventory_sources if ansible_inventory_sources is defined
         else groups.all | map('extract', hostvars, 'inventory_file') | select | list | unique) }}

# What --limit leaves of the hosts that ocp-fix reads. Ansible has already resolved its patterns.
_ocp_fix_cluster: >-
  {{ ['masters', 'nodes', 'etcd', 'new_masters', 'new_nodes', 'new_etcd']
     | intersect(groups | list) | map('extract', groups) | sum(start=[]) | unique | sort }}
_ocp_fix_hosts: "{{ _ocp_fix_cluster | intersect(ansible_play_hosts_all) | sort }}"

_ocp_fix_source_options: >-
  {% for source in _ocp_fix_inventory %} --inventory={{ source | quote }}{% endfor %}
  {% for word in _ocp_fix_lists.source_args if word %} {{ word | string | trim | quote }}{% endfor %}

_ocp_fix_selection_options: >-
  {% for check in _ocp_fix_lists.skip if check %} --skip={{ check | trim | quote }}{% endfor %}
  {% for host in _ocp_fix_hosts if _ocp_fix_hosts != _ocp_fix_cluster %} --limit={{ host | quote }}{% endfor %}

# The Ansible that runs a preflight goes on to run openshift-ansible, unless the environment names another.
_ocp_fix_control_host:
  OCP_FIX_ANSIBLE_VERSION: "{{ lookup('env', 'OCP_FIX_ANSIBLE_VERSION') or ansible_version.full }}"

_ocp_fix_upgrade_option: "{% if ocp_fix_upgrade_to %}--upgrade-to={{ ocp_fix_upgrade_to | string | quote }}{% endif %}"
_ocp_fix_timeout_option: "{% if ocp_fix_timeout %}--timeout={{ ocp_fix_timeout | string | quote }}{% endif %}"

_ocp_fix_apply_options: >-
  --batch={{ ocp_fix_batch | string | quote }}
  {{ _ocp_fix_fix_options }} {{ _ocp_fix_selection_options }} {{ _ocp_fix_timeout_option }}

# Ansible marks a command's output as unsafe, and all that is made from it, so none of it is taken for a template.
_ocp_fix_report: "{{ _ocp_fix_ran.stdout | from_json }}"
