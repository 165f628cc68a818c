finds:
  - |
    TASK [openshift_cluster_monitoring_operator : Wait for the ServiceMonitor CRD to be created] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 30, "msg": "non-zero return code", "rc": 1}
leaves:
  - |
    TASK [Wait for the ServiceMonitor CRD to be created] ***
    FAILED - RETRYING: Wait for the ServiceMonitor CRD to be created (30 retries left).
    changed: [master1.example.com]
