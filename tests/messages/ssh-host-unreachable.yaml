finds:
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "Failed to connect to the host via ssh: Permission denied (publickey,gssapi-keyex,password).", "unreachable": true}
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "Failed to connect to the host via ssh: Host key verification failed.", "unreachable": true}
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "ssh: Could not resolve hostname node1.example.com: Name or service not known", "unreachable": true}
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "ssh: connect to host node1.example.com port 22: No route to host", "unreachable": true}
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "unix_listener: path too long for Unix domain socket", "unreachable": true}
  - |
    fatal: [node1.example.com]: UNREACHABLE! => {"changed": false, "msg": "Failed to connect to the host via ssh.", "unreachable": true}
leaves:
  - |
    git@git.example.com: Permission denied (publickey).
  - |
    node1.example.com : ok=12 changed=0 unreachable=0 failed=0
