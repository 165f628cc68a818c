- name: nobody has confirmed the credentials
  faults: [manual-credentials]
  upgrade_to: "4.16"
  finds: [warning clusteroperator/cloud-credential blocks]
- name: a patch update needs no confirmation
  faults: [manual-credentials]
  upgrade_to: 4.15.12
- name: no release is named to confirm them for
  faults: [manual-credentials]
  finds: [info clusteroperator/cloud-credential]
  refuses: Name the release with --upgrade-to
- name: the confirmation would start an update
  faults: [manual-credentials]
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.16.2}}}
  upgrade_to: "4.16"
  finds: [warning clusteroperator/cloud-credential blocks]
  refuses: An update was requested
