finds:
  - |
    W | wal: sync duration of 4.1s, expected less than 1s
  - |
    {"level":"warn","msg":"slow fdatasync","took":"2.3s","expected-duration":"1s"}
  - |
    W | etcdserver: read-only range request "key:\"/kubernetes.io/pods\" " took too long (3.2s) to execute
  - |
    W | etcdserver: failed to send out heartbeat on time (exceeded the 500ms timeout for 1.2s)
  - |
    Error from server: etcdserver: leader changed
  - |
    Error from server: etcdserver: request timed out
leaves:
  - |
    Housekeeping took too long: expected 1s, actual 1.2s
