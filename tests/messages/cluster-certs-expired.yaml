finds:
  - |
    Unable to connect to the server: x509: certificate has expired or is not yet valid
leaves:
  - |
    Get https://api.lab.example.com:6443/version: x509: certificate has expired or is not yet valid
