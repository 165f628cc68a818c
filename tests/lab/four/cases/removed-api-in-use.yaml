- name: an application calls an API that 4.16 removes
  faults: [not-ready-for-4.16]
  upgrade_to: "4.16"
  finds: [warning apirequestcount/flowschemas.v1beta2.flowcontrol.apiserver.k8s.io blocks]
  says: ["system:serviceaccount:shop:tuner"]
- name: only the garbage collector calls it
  upgrade_to: "4.16"
- name: a later release removes it
  faults: [not-ready-for-4.16]
  objects:
    - {kind: APIRequestCount, metadata: {name: flowschemas.v1beta2.flowcontrol.apiserver.k8s.io}, status: {removedInRelease: "1.32"}}
  upgrade_to: "4.16"
- name: a patch update removes nothing
  faults: [not-ready-for-4.16]
  upgrade_to: 4.15.12
