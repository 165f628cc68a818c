finds:
  - |
    Adding device /dev/sdc ... Unable to add device: Setup of device /dev/sdc failed (already initialized or contains data?)
  - |
    Can't initialize physical volume "/dev/sdc" of volume group "vg_1" without -ff
  - |
    Unable to add device: Device /dev/sdx not found (or ignored by filtering).
  - |
    TASK [openshift_storage_glusterfs : Wait for GlusterFS pods] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 30, "changed": false}
  - |
    TASK [openshift_storage_glusterfs : Wait for deploy-heketi pod] ***
    fatal: [master1.example.com]: FAILED! => {"attempts": 30, "changed": false}
leaves:
  - |
    Adding device /dev/sdc ... OK
