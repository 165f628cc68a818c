finds:
  - |
    Message: Unable to retrieve available updates: Get "https://updates.example.com/graph": Bad Gateway
  - |
    RetrievedUpdates=False RemoteFailed: unexpected HTTP status
leaves:
  - |
    Unable to retrieve available updates: currently reconciling cluster version 4.11.26 not found in the "stable-4.12" channel
