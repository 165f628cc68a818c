finds:
  - |
    Error creating: pods "web-" is forbidden: unable to validate against any security context constraint: [fsGroup: Invalid value: []int64{200}: 200 is not an allowed group]
  - |
    Error: container create failed: chdir to cwd ("/home/nonroot") set in config.json failed: permission denied
  - |
    Error: container has runAsNonRoot and image will run as root
leaves:
  - |
    Warning: would violate PodSecurity "restricted:latest": allowPrivilegeEscalation != false
