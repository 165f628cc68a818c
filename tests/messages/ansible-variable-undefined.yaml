finds:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "The error was: 'deployment_type' is undefined"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "The task includes an option with an undefined variable. The error was: 'openshift_is_atomic' is undefined"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "The error was: 'dict object' has no attribute 'oo_first_master'"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "ansible.vars.hostvars.HostVarsVars object has no attribute openshift"}
leaves:
  - |
    AttributeError: 'NoneType' object has no attribute 'split'
  - |
    TASK [Fail if a variable is undefined] ***
    skipping: [master1.example.com]
