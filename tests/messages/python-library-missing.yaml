finds:
  - |
    fatal: [node1.example.com]: FAILED! => {"module_stdout": "ImportError: No module named yaml\r\n", "msg": "MODULE FAILURE"}
  - |
    ModuleNotFoundError: No module named 'dbus'
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Failed to import the required Python library (docker) on node1's Python /usr/bin/python."}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "python-passlib rpm must be installed on control host"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "The ipaddr filter requires python-netaddr be installed on the ansible controller"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "You need to install \"jmespath\" prior to running json_query filter"}
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Aborting, target uses selinux but python bindings (libselinux-python) aren't installed!"}
  - |
    /bin/sh: /usr/bin/python: No such file or directory
  - |
    /bin/sh: 1: /usr/bin/python: not found
leaves:
  - |
    ImportError: No module named ansible.compat.six
