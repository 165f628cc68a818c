finds:
  - |
    FATAL failed to wait for bootstrapping to complete: timed out waiting for the condition
  - |
    FATAL waiting for bootstrap-complete: timed out waiting for the condition
  - |
    ERROR Bootstrap failed to complete: timed out waiting for the condition
  - |
    Feb 04 13:15:51 bootstrap.example.com bootkube.sh[769]: Error: unhealthy cluster
  - |
    Mar 05 16:53:47 bootstrap.example.com bootkube.sh[749]: Error: error while checking pod status: timed out waiting for the condition
leaves:
  - |
    INFO Waiting up to 30m0s for bootstrapping to complete...
