---
# A dry run of its own, since only the text report lays out the steps and diffs for reading.
- name: Plan
  import_tasks: run.yml
  vars:
    _ocp_fix_arguments: apply --dry-run --output=text {{ _ocp_fix_apply_options }}

- name: Show the plans
  debug:
    msg: "{{ _ocp_fix_ran.stdout_lines }}"
