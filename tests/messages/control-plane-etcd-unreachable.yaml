finds:
  - |
    F0814 10:00:00.100000 1 start_api.go:68] dial tcp 192.0.2.11:2379: getsockopt: connection refused
leaves:
  - |
    fatal: [master1.example.com]: FAILED! => {"changed": false, "msg": "Control plane pods didn't come up"}
