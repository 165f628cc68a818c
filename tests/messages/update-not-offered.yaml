finds:
  - |
    error: The update 4.12.9 is not one of the available updates: 4.11.27, 4.11.28
leaves:
  - |
    warning: The requested upgrade image is not one of the available updates. You have used --allow-explicit-upgrade for the update to proceed anyway
  - |
    warning: The requested upgrade image is not one of the available updates. You have used --allow-explicit-upgrade to the update to preceed anyway
