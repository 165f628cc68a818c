finds:
  - |
    Get https://master.example.com:8443/api/v1/nodes: x509: certificate signed by unknown authority
leaves:
  - |
    Get https://mirror.example.com:8443/v2/: x509: certificate signed by unknown authority
