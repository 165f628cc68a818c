---
# Fails if something blocks an install or upgrade, or could not be checked. Changes nothing.
#   ansible-playbook -i hosts preflight.yml -e ocp_fix_upgrade_to=3.11
#
# These plays run once, on the control host. They name every host because --limit would skip a play on localhost
# alone, and with it the check. The tag does the same for --tags.
- name: Check the cluster before it is changed
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tags: always
  tasks:
    - name: Run ocp-fix
      import_role:
        name: ocp_fix
        tasks_from: preflight
