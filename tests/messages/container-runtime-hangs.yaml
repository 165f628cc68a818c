finds:
  - |
    Ready=False KubeletNotReady: PLEG is not healthy: pleg was last seen active 45m58s ago; threshold is 3m0s
leaves:
  - |
    skipping pod synchronization - PLEG is not healthy: pleg has yet to be successful
