---
- name: Check that fixes are named
  fail:
    msg: Name the fixes to apply with -e ocp_fix_only=ID,ID. scan.yml shows which ones this cluster needs.
  when: not _ocp_fix_lists.only | select | list

- name: Apply the named fixes
  import_tasks: apply.yml
  vars:
    _ocp_fix_fix_options: >-
      {% for id in _ocp_fix_lists.only if id %} --only={{ id | trim | quote }}{% endfor %}
      {% for choice in _ocp_fix_lists.choose if choice %} --choose={{ choice | trim | quote }}{% endfor %}
      {{ _ocp_fix_upgrade_option }}
