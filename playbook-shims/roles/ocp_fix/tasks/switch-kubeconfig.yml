---
- name: Switch masterKubeConfig
  import_tasks: apply.yml
  vars:
    # On 3.6 the capitals do no harm yet, and are a finding only with a later release in view.
    _ocp_fix_fix_options: --only=uppercase-node-cn --choose=admission=keep --upgrade-to=3.11
