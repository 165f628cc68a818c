finds:
  - |
    level=debug msg="Still waiting for the Kubernetes API: Get https://api.lab.example.com:6443/version: x509: certificate has expired or is not yet valid"
  - |
    ignition[611]: GET error: Get "https://api-int.lab.example.com:22623/config/master": x509: certificate signed by unknown authority
leaves:
  - |
    Get "https://mirror.example.com/v2/": x509: certificate has expired or is not yet valid
