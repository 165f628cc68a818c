finds:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Console install failed."}
  - |
    TASK [openshift_web_console : Verify that the web console is running] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 60, "changed": false}
  - |
    TASK [template_service_broker : Verify that TSB is running] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 120, "msg": "non-zero return code", "rc": 7}
  - |
    TASK [openshift_hosted : Poll for OpenShift pod deployment success] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 60, "changed": true}
  - |
    TASK [openshift_hosted : Ensure OpenShift pod correctly rolls out (best-effort today)] ***
    fatal: [master1.example.com]: FAILED! => {"msg": "non-zero return code", "rc": 1}
leaves:
  - |
    TASK [openshift_web_console : Report console errors] ***
    skipping: [master1.example.com]
