finds:
  - |
    bundle unpacking failed. Reason: DeadlineExceeded, and Message: Job was active longer than specified deadline
leaves:
  - |
    BundleLookupPending=True JobIncomplete: unpack job not completed
