---
# Imported in place of a playbook that was not found. Ansible imports before it reads the inventory's variables.
- name: Stop, for want of openshift-ansible
  hosts: OSEv3:all:localhost
  gather_facts: false
  run_once: true
  any_errors_fatal: true
  tags: always
  tasks:
    - name: Say what is missing
      fail:
        msg: >-
          Cannot import {{ _ocp_fix_upstream | join(' or ') }}.
          Pass -e openshift_ansible_dir=DIR with that release's openshift-ansible, and for an upgrade
          -e ocp_fix_upgrade_to=X.Y. Ansible cannot take these two from the inventory.
