---
# Preflight, openshift-ansible's installation, and a scan. From 3.9, run its prerequisites.yml first.
#   ansible-playbook -i hosts install.yml -e openshift_ansible_dir=/usr/share/ansible/openshift-ansible
- name: Preflight
  import_playbook: preflight.yml
  vars:
    _ocp_fix_before_install: true

- name: Install
  import_playbook: "{{ _ocp_fix_upstream | select('is_file') | first | default('private/no-upstream.yml') }}"
  vars:
    _ocp_fix_tree: "{{ openshift_ansible_dir | expanduser | realpath if openshift_ansible_dir is defined else 'DIR' }}"
    _ocp_fix_upstream:
      - "{{ _ocp_fix_tree }}/playbooks/deploy_cluster.yml"  # from 3.9
      - "{{ _ocp_fix_tree }}/playbooks/byo/config.yml"

- name: Scan
  import_playbook: scan.yml
