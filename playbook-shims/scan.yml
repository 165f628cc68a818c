---
# Fails on any finding of severity ocp_fix_fail_on, or if something could not be checked. Changes nothing.
#   ansible-playbook -i hosts scan.yml
- name: Check the cluster
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tasks:
    - name: Run ocp-fix
      import_role:
        name: ocp_fix
        tasks_from: scan
