---
# Waits until every node has its group's configuration, and stops early with the cause if one never will.
#   ansible-playbook -i hosts wait-for-sync.yml -e ocp_fix_timeout=2h
- name: Wait for the sync pods
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tasks:
    - name: Run ocp-fix
      import_role:
        name: ocp_fix
        tasks_from: wait
