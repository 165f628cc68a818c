---
# Runs ocp-fix with _ocp_fix_arguments on the control host, and leaves the result in _ocp_fix_ran.
- name: Check that there is a cluster to read
  fail:
    msg: No master, node or etcd host is selected. Pass the cluster's inventory with -i, and check --limit.
  when: not _ocp_fix_hosts

- name: Check the release
  fail:
    msg: ocp_fix_upgrade_to is 3.1, which is how 3.10 reads without quotes. Pass -e ocp_fix_upgrade_to=3.10.
  when: ocp_fix_upgrade_to | string == '3.1'

# The command module would expand $NAME and ~ even inside quotes.
- name: Run ocp-fix  # noqa: command-instead-of-shell
  shell: "{{ ocp_fix_bin | expanduser | quote }} {{ _ocp_fix_arguments }} {{ _ocp_fix_source_options }}"
  args:
    # Where ansible-playbook was started, so that ansible.cfg and relative paths mean the same to both.
    chdir: "{{ '.' | realpath }}"
  environment: "{{ _ocp_fix_control_host if _ocp_fix_is_preflight | default(false) else {} }}"
  delegate_to: localhost
  vars:
    # As a variable, since an inventory's ansible_become beats the keyword.
    ansible_become: false
  check_mode: false
  register: _ocp_fix_ran
  changed_when: false
  failed_when: false

- name: Check that ocp-fix is installed
  fail:
    msg: Cannot run {{ ocp_fix_bin }} on the control host. Put ocp-fix on PATH, or set ocp_fix_bin to its path.
  when: _ocp_fix_ran.rc | default(none) in [126, 127]

- name: Check that ocp-fix gave a result
  fail:
    msg: "ocp-fix gave no result: {{ _ocp_fix_ran.stderr | default('') or _ocp_fix_ran.msg | default('') }}"
  when: _ocp_fix_ran.rc | default(none) not in [0, 1, 3] or not _ocp_fix_ran.stdout
