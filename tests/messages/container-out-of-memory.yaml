finds:
  - |
    pod web-1 is OOMKilled: web-1 0/1 OOMKilled 4 12m
leaves:
  - |
    "OOMKilled": false,
