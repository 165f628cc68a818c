finds:
  - |
    the Cluster Monitoring ConfigMap could not be parsed: error converting YAML to JSON
leaves:
  - |
    No Cluster Monitoring ConfigMap was found. Using defaults.
