finds:
  - |
    The connection to the server localhost:8080 was refused - did you specify the right host or port?
  - |
    The connection to the server master.example.com:8443 was refused - did you specify the right host or port?
leaves:
  - |
    Unable to connect to the server: dial tcp: lookup master.example.com: no such host
