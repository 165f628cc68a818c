finds:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "No schedulable nodes found matching node selector for Kibana - 'region=infra'"}
leaves:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Console install failed."}
