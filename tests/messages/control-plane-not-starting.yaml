finds:
  - |
    fatal: [master1.example.com]: FAILED! => {"changed": false, "msg": "Control plane pods didn't come up"}
  - |
    TASK [openshift_control_plane : Wait for control plane pods to appear] ***
    failed: [master1.example.com] (item=etcd) => {"attempts": 60, "changed": false, "item": "etcd"}
  - |
    TASK [openshift_master : Wait for API to become available] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 120, "msg": "non-zero return code", "rc": 7}
  - |
    TASK [openshift_node : Wait for master API to become available before proceeding] ***
    fatal: [node1.example.com]: FAILED! => {"attempts": 120, "msg": "non-zero return code", "rc": 7}
  - |
    TASK [Verify API Server] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 120, "msg": "non-zero return code", "rc": 7}
leaves:
  - |
    TASK [openshift_control_plane : Report control plane errors] ***
    skipping: [master1.example.com]
