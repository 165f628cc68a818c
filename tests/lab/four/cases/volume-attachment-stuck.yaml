- name: a volume has been detaching for hours
  objects:
    - &detaching
      apiVersion: storage.k8s.io/v1
      kind: VolumeAttachment
      metadata: {name: csi-0123, deletionTimestamp: "2024-05-01T12:00:00Z"}
      spec: {attacher: ebs.csi.aws.com, nodeName: worker-1, source: {persistentVolumeName: pvc-4567}}
      status: {attached: true}
  finds: [warning volumeattachment/csi-0123 blocks]
  says: [does not detach, pvc-4567 on worker-1]
- name: it began three minutes ago
  at: "12:03"
  upgrade_to: "4.16"
  objects:
    - *detaching
- name: the driver cannot attach it
  at: "12:03"
  upgrade_to: "4.16"
  objects:
    - &failing
      apiVersion: storage.k8s.io/v1
      kind: VolumeAttachment
      metadata: {name: csi-0123, creationTimestamp: "2024-05-01T12:00:00Z"}
      spec: {attacher: ebs.csi.aws.com, nodeName: worker-1, source: {persistentVolumeName: pvc-4567}}
      status:
        attached: false
        attachError: {message: "rpc error: code = Internal desc = VolumeInUse"}
  finds: [warning volumeattachment/csi-0123 blocks]
  says: [does not attach, VolumeInUse]
- name: a later try has attached it
  upgrade_to: "4.16"
  objects:
    - *failing
    - kind: VolumeAttachment
      metadata: {name: csi-0123}
      status: {attached: true}
