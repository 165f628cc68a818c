- name: a forgotten cordon blocks an update
  faults: [cordoned]
  upgrade_to: "4.16"
  finds: [warning worker-0 blocks]
- name: with no update planned, it is only a note
  faults: [cordoned]
  finds: [info worker-0]
- name: its Machine is being deleted
  faults: [cordoned]
  objects:
    - kind: Machine
      metadata: {name: worker-0, deletionTimestamp: "2024-05-01T19:59:00Z"}
  finds: [info worker-0]
  refuses: Its Machine is being deleted
- name: the machine config operator has cordoned it
  faults: [draining]
  upgrade_to: "4.16"
