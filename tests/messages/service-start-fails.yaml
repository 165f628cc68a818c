finds:
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Unable to restart service origin-node: Job for origin-node.service failed because the control process exited with error code."}
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Node start failed."}
  - |
    Job for origin-master-api.service failed because the control process exited with error code.
  - |
    Job for atomic-openshift-master.service failed because a timeout was exceeded.
  - |
    Job for docker.service failed because the control process exited with error code.
  - |
    Job for etcd.service failed because a timeout was exceeded.
leaves:
  - |
    Started OpenShift Node.
