- name: the channel ends at the running minor
  faults: [old-channel]
  upgrade_to: "4.16"
  finds: [warning clusterversion/version]
  says: [does not lead to 4.16]
- name: that channel is right for a patch update
  faults: [old-channel]
  upgrade_to: 4.15.12
- name: no channel of the next minor has the running release
  faults: [old-channel]
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, status: {desired: {channels: [fast-4.15, stable-4.15]}}}
  upgrade_to: "4.16"
  finds: [warning clusterversion/version]
  refuses: Update to a later patch first
- name: the update service does not answer
  faults: [old-channel, disconnected]
  upgrade_to: "4.16"
  finds: [warning clusterversion/version]
  refuses: cannot reach its update service
- name: the new channel could start an update
  faults: [old-channel]
  objects:
    - {kind: ClusterVersion, metadata: {name: version}, spec: {desiredUpdate: {version: 4.16.2}}}
  upgrade_to: "4.16"
  finds: [warning clusterversion/version]
  refuses: An update was requested
