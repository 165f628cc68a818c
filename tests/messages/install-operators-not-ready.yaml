finds:
  - |
    FATAL failed to initialize the cluster: Some cluster operators are still updating: authentication, console
leaves:
  - |
    INFO Waiting up to 40m0s for the cluster at https://api.lab.example.com:6443 to initialize...
