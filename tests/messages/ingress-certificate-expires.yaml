finds:
  - |
    Get "https://oauth-openshift.apps.lab.example.com/healthz": x509: certificate has expired or is not yet valid
leaves:
  - |
    Get "https://mirror.example.com/v2/": x509: certificate has expired or is not yet valid
