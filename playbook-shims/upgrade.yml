---
# Preflight, openshift-ansible's upgrade to ocp_fix_upgrade_to, and a scan.
#   ansible-playbook -i hosts upgrade.yml -e openshift_ansible_dir=/usr/share/ansible/openshift-ansible \
#       -e ocp_fix_upgrade_to=3.11
- name: Preflight
  import_playbook: preflight.yml

- name: Upgrade
  import_playbook: "{{ _ocp_fix_upstream | select('is_file') | first | default('private/no-upstream.yml') }}"
  vars:
    _ocp_fix_tree: "{{ openshift_ansible_dir | expanduser | realpath if openshift_ansible_dir is defined else 'DIR' }}"
    _ocp_fix_release: "{{ (ocp_fix_upgrade_to | default('X.Y') | string).lstrip('v').split('.')[:2] | join('_') }}"
    _ocp_fix_upstream:
      - "{{ _ocp_fix_tree }}/playbooks/byo/openshift-cluster/upgrades/v{{ _ocp_fix_release }}/upgrade.yml"

- name: Scan
  import_playbook: scan.yml
