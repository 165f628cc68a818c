finds:
  - |
    Failed to pull image "quay.io/openshift-release-dev/ocp-v4.0-art-dev@sha256:1a": unauthorized: access to the requested resource is not authorized
leaves:
  - |
    Failed to pull image "mirror.example.com/web": unauthorized: authentication required
