- name: a gate of the running minor is closed
  faults: [not-ready-for-4.16]
  upgrade_to: "4.16"
  finds: [warning ack-4.15-kube-1.29-api-removals-in-4.16 blocks]
- name: it is acknowledged
  faults: [not-ready-for-4.16]
  objects:
    - {kind: ConfigMap, metadata: {name: admin-acks}, data: {ack-4.15-kube-1.29-api-removals-in-4.16: "true"}}
  upgrade_to: "4.16"
- name: it does not bar a patch update
  faults: [not-ready-for-4.16]
  upgrade_to: 4.15.12
- name: the ConfigMap for the answers is missing
  faults: [not-ready-for-4.16]
  objects:
    - {kind: ConfigMap, metadata: {name: admin-acks, labels: {lab/gone: ""}}}
  upgrade_to: "4.16"
  finds: [warning ack-4.15-kube-1.29-api-removals-in-4.16 blocks]
  refuses: is missing
- name: the gate has no text
  objects:
    - {kind: ConfigMap, metadata: {name: admin-gates}, data: {ack-4.15-empty: ""}}
  upgrade_to: "4.16"
  finds: [warning ack-4.15-empty blocks]
  refuses: the gate has no text
