- name: rpm-ostree is busy
  faults: [os-update-fails]
  finds: [critical worker-1 blocks]
  says: [busy with another transaction]
- name: the registry cannot be reached
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            failed to update OS to registry.example.com/os@sha256:0123 after retries: error
            running rpm-ostree rebase: pinging container registry registry.example.com: dial
            tcp: i/o timeout
  finds: [critical worker-1 blocks]
  says: [cannot pull the new OS image]
- name: the node has booted the old image
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            unexpected on-disk state validating against rendered-worker-1: expected target
            osImageURL "registry.example.com/os@sha256:0123", have
            "registry.example.com/os@sha256:4567"
  finds: [critical worker-1 blocks]
  says: [ostree-finalize-staged]
- name: the next try has succeeded
  faults: [os-update-fails]
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Done
