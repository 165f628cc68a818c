finds:
  - |
    error: You must be logged in to the server (Unauthorized)
  - |
    Login failed (401 Unauthorized)
leaves:
  - |
    Error from server (Forbidden): nodes is forbidden: User "dev" cannot list nodes at the cluster scope
