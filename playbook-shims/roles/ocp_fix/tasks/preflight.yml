---
- name: Scan for blockers
  import_tasks: scan.yml
  vars:
    _ocp_fix_is_preflight: true
    # Before an install there is no API, and the current kubeconfig is some other cluster's.
    _ocp_fix_scan_options: "{{ '--no-api' if _ocp_fix_before_install | default(false) else _ocp_fix_upgrade_option }}"
