finds:
  - |
    Failed to pull image "quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:1a": dial tcp 192.0.2.7:443: i/o timeout
  - |
    Back-off pulling image "quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:1a"
leaves:
  - |
    Successfully pulled image "quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:1a"
