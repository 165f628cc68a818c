finds:
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Error: docker-ce conflicts with 2:docker-1.13.1-75.el7.x86_64\n", "rc": 1}
  - |
    file /usr/bin/kubectl from install of origin-clients-3.11.0-1.el7.x86_64 conflicts with file from package kubectl-1.14.0-0.x86_64
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Error: Package: origin-node-3.9.0-1.el7.x86_64 (paas)\n Requires: openvswitch >= 2.6.1\n", "rc": 1}
  - |
    fatal: [node1.example.com]: FAILED! => {"msg": "Depsolve Error occured: nothing provides python2-docker", "rc": 1}
  - |
    Error: Protected multilib versions: libselinux-2.5-14.el7.i686 != libselinux-2.5-11.el7.x86_64
leaves:
  - |
    The requested route conflicts with an older route in another project
