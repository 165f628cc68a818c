finds:
  - |
    info: An upgrade is in progress. Unable to apply 4.6.1: the image may not be safe to use
leaves:
  - |
    info: An upgrade is in progress. Working towards 4.6.1: downloading update
