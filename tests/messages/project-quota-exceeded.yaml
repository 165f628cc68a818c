finds:
  - |
    Error creating: pods "web-1" is forbidden: exceeded quota: compute, requested: limits.memory=1Gi, used: limits.memory=4Gi, limited: limits.memory=4Gi
  - |
    Error creating: pods "web-1" is forbidden: failed quota: compute: must specify limits.cpu
leaves:
  - |
    ERROR TooManyLoadBalancers: Exceeded quota of account
