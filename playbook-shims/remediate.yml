---
# Applies the fixes in ocp_fix_only. With --check, shows their plans.
#   ansible-playbook -i hosts remediate.yml -e ocp_fix_only=uppercase-node-cn
- name: Fix the cluster
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tasks:
    - name: Run ocp-fix
      import_role:
        name: ocp_fix
        tasks_from: remediate
