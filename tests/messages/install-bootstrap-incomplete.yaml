finds:
  - |
    FATAL failed to wait for bootstrapping to complete: timed out waiting for the condition
  - |
    FATAL waiting for bootstrap-complete: timed out waiting for the condition
  - |
    ERROR Bootstrap failed to complete: timed out waiting for the condition
  - |
    Feb 04 13:15:51 bootstrap.example.com bootkube.sh[769]: Error: unhealthy cluster
leaves:
  - |
    INFO Waiting up to 30m0s for bootstrapping to complete...
