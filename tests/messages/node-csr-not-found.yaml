finds:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Could not find csr for nodes: node1.example.com"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Cound not find csr for nodes: node1.example.com"}
  - |
    TASK [Approve node certificates when bootstrapping] ***
    FAILED - RETRYING: Approve node certificates when bootstrapping (2 retries left).
    FAILED - RETRYING: Approve node certificates when bootstrapping (1 retries left).
leaves:
  - |
    TASK [Approve node certificates when bootstrapping] ***
    changed: [master1.example.com]
