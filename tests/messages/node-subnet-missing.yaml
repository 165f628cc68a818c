finds:
  - |
    error: SDN node startup failed: failed to get subnet for this host: node2.example.com, error: timed out waiting for the condition
  - |
    Could not find an allocated subnet for node: node2.example.com, Waiting...
leaves:
  - |
    Found local HostSubnet 10.129.0.0/23 for node2.example.com
