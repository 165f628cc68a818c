finds:
  - |
    error: update acceptor rejected web-1: pods for rc 'shop/web-1' took longer than 600 seconds to become available
leaves:
  - |
    --> Waiting up to 10m0s for pods in rc web-1 to become ready
    --> Success
