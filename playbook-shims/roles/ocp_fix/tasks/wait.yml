---
- name: Wait
  import_tasks: run.yml
  vars:
    _ocp_fix_arguments: wait node-config-sync {{ _ocp_fix_timeout_option }}

- name: Show the nodes' state
  debug:
    msg: "{{ _ocp_fix_ran.stdout_lines }}"

- name: Stop at nodes that are not synced
  fail:
    msg: Not every node is synced. Deal with the cause above, and run this again.
  when: _ocp_fix_ran.rc != 0
