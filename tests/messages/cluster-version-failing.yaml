finds:
  - |
    ReleaseAccepted=False RetrievePayload: Retrieving payload failed failure=Unable to download and prepare the update: deadline exceeded
  - |
    Unable to apply 4.5.6: could not download the update
leaves:
  - |
    ReleaseAccepted=True PayloadLoaded: Payload loaded version="4.12.9"
