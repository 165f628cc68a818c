finds:
  - |
    error: The update 4.12.9 is not one of the available updates: 4.11.27, 4.11.28
leaves:
  - |
    Recommended updates:
