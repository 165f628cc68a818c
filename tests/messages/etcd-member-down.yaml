finds:
  - |
    EtcdMembersDegraded: 2 of 3 members are available, master1.example.com is unhealthy
leaves:
  - |
    EtcdMembersAvailable: 3 members are available
