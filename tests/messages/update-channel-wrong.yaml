finds:
  - |
    RetrievedUpdates=False VersionNotFound: version 4.11.26 is unknown
  - |
    Unable to retrieve available updates: currently reconciling cluster version 4.11.26 not found in the "stable-4.12" channel
leaves:
  - |
    Channel: stable-4.13 (available channels: fast-4.13, stable-4.13)
