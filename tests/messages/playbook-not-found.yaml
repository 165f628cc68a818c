finds:
  - |
    ERROR! the playbook: playbooks/prerequisites.yml could not be found
  - |
    ERROR! the role 'openshift_facts' was not found in /srv/playbooks/roles
  - |
    ERROR! template error while templating string: no filter named 'oo_collect'
leaves:
  - |
    ERROR! template error while templating string: no filter named 'version_compare'
