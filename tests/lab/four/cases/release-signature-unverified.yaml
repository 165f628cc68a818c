- name: the release has no signature
  faults: [unsigned-release]
  finds: [critical clusterversion/version blocks]
- name: the update was forced
  faults: [unsigned-release]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      spec: {desiredUpdate: {force: true}}
      status:
        conditions:
          - type: ReleaseAccepted
            status: "True"
            reason: RetrievePayload
            message: Target release version="4.15.12" cannot be verified, but continuing anyway
            lastTransitionTime: "2024-05-01T12:00:00Z"
- name: the release image cannot be pulled
  faults: [unsigned-release]
  objects:
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        conditions:
          - type: ReleaseAccepted
            status: "False"
            reason: RetrievePayload
            message: Retrieving payload failed version="4.15.12" failure=Unable to download and prepare the update
            lastTransitionTime: "2024-05-01T12:00:00Z"
