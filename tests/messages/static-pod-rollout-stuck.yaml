finds:
  - |
    NodeInstallerDegraded: 1 nodes are failing on revision 4
  - |
    MissingStaticPodControllerDegraded: static pod lifecycle failure - static pod: "etcd" didn't show up, waited: 2m30s
leaves:
  - |
    NodeInstallerProgressing: 3 nodes are at revision 11
