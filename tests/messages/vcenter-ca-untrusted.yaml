finds:
  - |
    FATAL Post "https://vcenter.example.com/sdk": tls: failed to verify certificate: x509: certificate signed by unknown authority
leaves:
  - |
    Get "https://mirror.example.com/v2/": x509: certificate signed by unknown authority
