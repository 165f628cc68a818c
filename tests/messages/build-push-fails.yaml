finds:
  - |
    error: build error: Failed to push image: unauthorized: authentication required
  - |
    error: build error: Failed to push image: received unexpected HTTP status: 500 Internal Server Error
  - |
    error: build error: Failed to push image: Get https://registry.example.com/v1/_ping: x509: certificate signed by unknown authority
  - |
    error: build error: Failed to push image: dial tcp 172.30.4.7:5000: getsockopt: no route to host
leaves:
  - |
    Pushing image docker-registry.default.svc:5000/shop/web:latest ...
    Push successful
