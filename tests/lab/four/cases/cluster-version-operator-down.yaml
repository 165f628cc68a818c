- name: it is scaled to zero
  faults: [version-operator-stopped]
  finds: [critical deployment/openshift-cluster-version/cluster-version-operator blocks]
- name: it replaces its own pod during an update
  faults: [updating]
  objects:
    - &no-pod {kind: Deployment, metadata: {name: cluster-version-operator}, status: {readyReplicas: null, availableReplicas: null}}
  at: "12:01"
- name: it has no pod before an update
  objects: [*no-pod]
  upgrade_to: "4.16"
  finds: [critical deployment/openshift-cluster-version/cluster-version-operator blocks]
  refuses: Read the events and the log
- name: someone has stopped an update with it
  faults: [version-operator-stopped, updating]
  finds: [critical deployment/openshift-cluster-version/cluster-version-operator blocks]
  refuses: Someone has stopped an update
- name: scaling it up would start an update
  faults: [version-operator-stopped]
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.15.12}}}
  finds: [critical deployment/openshift-cluster-version/cluster-version-operator blocks]
  refuses: An update was requested
