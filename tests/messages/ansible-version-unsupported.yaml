finds:
  - |
    ImportError: No module named plugins.callback
  - |
    FATAL: Current Ansible version (2.3.1.0) is not supported.
  - |
    ERROR! Could not find imported module support code for docker_info. Looked for either AnsibleDockerClient.py or docker_common.py
  - |
    ERROR! 'import_playbook' is not a valid attribute for a Play
  - |
    ERROR! [DEPRECATED]: ansible.builtin.include has been removed. Use include_tasks or import_tasks instead.
  - |
    ERROR! template error while templating string: no filter named 'version_compare'
  - |
    ERROR! template error while templating string: no test named 'equalto'
  - |
    ERROR! Unexpected Exception: No module named ansible.compat.six
leaves:
  - |
    ERROR! template error while templating string: no filter named 'oo_collect'
