- name: a file was edited
  faults: [config-drift]
  finds: [critical master-1 blocks]
  says: [/etc/chrony.conf]
- name: the running daemon sees a changed mode
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            mode mismatch for file: "/etc/chrony.conf"; expected: -rw-r--r--/420/0644; received:
            -rw-------/384/0600
  finds: [critical worker-1 blocks]
- name: the running daemon sees a deleted file
  objects:
    - kind: Node
      metadata:
        name: worker-1
        annotations:
          machineconfiguration.openshift.io/state: Degraded
          machineconfiguration.openshift.io/reason: >-
            could not stat file "/etc/chrony.conf": lstat /etc/chrony.conf: no such file or
            directory
  finds: [critical worker-1 blocks]
- name: the same first words are about the OS image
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
- name: the file was restored
  faults: [config-drift]
  objects:
    - kind: Node
      metadata:
        name: master-1
        annotations:
          machineconfiguration.openshift.io/state: Done
