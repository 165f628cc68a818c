finds:
  - |
    F0409 10:15:05.002917 8812 start_api.go:67] listen tcp4 0.0.0.0:8443: bind: address already in use
  - |
    dnsmasq: failed to create listening socket for port 53: Address already in use
  - |
    listen tcp 0.0.0.0:10250: bind: address already in use
  - |
    [ALERT] 101/101500 (2211) : Starting frontend api: cannot bind socket [0.0.0.0:6443]
  - |
    listen udp 127.0.0.1:53: address already in use
leaves:
  - |
    Serving securely on 0.0.0.0:8443
  - |
    Jun 01 10:53:07 node1.example.com crio[1400]: failed to set "net1" UP: address already in use
