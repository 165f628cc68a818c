finds:
  - |
    lastObservedState: TRANSIENT_FAILURE
  - |
    failed to populate resolver cache from source site/openshift-marketplace: connection refused
  - |
    error using catalog site (in namespace openshift-marketplace): failed to list bundles
leaves:
  - |
    lastObservedState: READY
