finds:
  - |
    KeyError: 'address'
  - |
    KeyError: 'ansible_default_ipv4'
  - |
    KeyError: 'default_ipv4'
  - |
    fatal: [node1.example.com]: FAILED! => {"module_stderr": "File \"/tmp/ansible_module_openshift_facts.py\", line 90, in main\nKeyError: 'ansible_fqdn'\n", "msg": "MODULE FAILURE"}
leaves:
  - |
    KeyError: 'customer_id'
