finds:
  - |
    ignition[611]: GET error: Get "https://api-int.lab.example.com:22623/config/master": dial tcp: lookup api-int.lab.example.com on 192.0.2.1:53: no such host
  - |
    ignition[611]: GET error: Get "https://api-int.lab.example.com:22623/config/master": dial tcp 192.0.2.10:22623: connect: network is unreachable
  - |
    ignition[611]: GET error: Get "https://api-int.lab.example.com:22623/config/master": dial tcp 192.0.2.10:22623: connect: connection refused
  - |
    ignition[611]: GET error: Get "http://files.example.com:8080/bootstrap.ign": dial tcp 192.0.2.9:8080: connect: no route to host
  - |
    ignition[611]: GET result: Internal Server Error
  - |
    ignition[611]: failed to fetch config: unsupported config version
leaves:
  - |
    ignition[702]: GET error: Get "https://api-int.lab.example.com:22623/config/master": EOF
    ignition[702]: GET result: OK
    ignition[702]: Ignition finished successfully
  - |
    level=error msg="error parsing ignition: unsupported config version"
