- name: a kubelet of 4.13 would be three minors behind
  objects:
    - {kind: Node, metadata: {name: worker-0}, status: {nodeInfo: {kubeletVersion: v1.26.15+4818370}}}
  upgrade_to: "4.16"
  finds: [critical worker-0 blocks]
- name: a kubelet of 4.14 may wait for 4.16, which is even
  objects:
    - {kind: Node, metadata: {name: worker-0}, status: {nodeInfo: {kubeletVersion: v1.27.13+e709aa5}}}
  upgrade_to: "4.16"
- name: a kubelet of 4.15 may not wait for 4.17, which is odd
  objects:
    - {kind: Node, metadata: {name: worker-0}, status: {nodeInfo: {kubeletVersion: v1.28.7+f1b5f6c}}}
    - kind: ClusterVersion
      metadata: {name: version}
      status:
        desired: {version: 4.16.2, image: "release:4.16.2"}
        history: [{state: Completed, version: 4.16.2, image: "release:4.16.2", startedTime: "2024-04-01T09:00:00Z"}]
  upgrade_to: "4.17"
  finds: [critical worker-0 blocks]
