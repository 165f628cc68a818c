finds:
  - |
    Internal error occurred: failed calling webhook "policy.example.com": Post "https://policy.shop.svc:443/validate": no endpoints available for service "policy"
  - |
    failed calling webhook "policy.example.com": Post "https://policy.shop.svc:443/validate": context deadline exceeded
  - |
    failed calling admission webhook "policy.example.com": dial tcp 172.30.9.9:443: connect: connection refused
leaves:
  - |
    admission webhook "policy.example.com" denied the request: a label is missing
