---
# openshift-ansible issues lower-case node certificates, but leaves masterKubeConfig naming the mixed-case ones.
# This runs it, then makes that change. For 3.6 to 3.9.
#   ansible-playbook -i hosts redeploy-node-certificates.yml \
#       -e openshift_ansible_dir=/usr/share/ansible/openshift-ansible
- name: Redeploy
  import_playbook: "{{ _ocp_fix_upstream | select('is_file') | first | default('private/no-upstream.yml') }}"
  vars:
    _ocp_fix_tree: "{{ openshift_ansible_dir | expanduser | realpath if openshift_ansible_dir is defined else 'DIR' }}"
    _ocp_fix_upstream:
      - "{{ _ocp_fix_tree }}/playbooks/openshift-node/redeploy-certificates.yml"  # 3.9
      - "{{ _ocp_fix_tree }}/playbooks/byo/openshift-cluster/redeploy-node-certificates.yml"

- name: Point each node at its lower-case kubeconfig
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tasks:
    - name: Run ocp-fix
      import_role:
        name: ocp_fix
        tasks_from: switch-kubeconfig
