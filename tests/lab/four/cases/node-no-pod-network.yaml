- name: a master has had no CNI configuration for hours
  objects:
    - &no-cni
      kind: Node
      metadata: {name: master-1}
      status:
        conditions:
          - type: Ready
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: KubeletNotReady
            message: >-
              container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady
              message:Network plugin returns error: No CNI configuration file in
              /etc/kubernetes/cni/net.d/. Has your network provider started?
  finds: [critical master-1 blocks]
  says: [this master has no pod network]
- name: it has just rebooted into a new config
  at: "12:03"
  objects:
    - *no-cni
    - kind: Node
      metadata:
        name: master-1
        annotations:
          machineconfiguration.openshift.io/desiredConfig: rendered-master-2
          machineconfiguration.openshift.io/state: Working
- name: it is not Ready for another reason
  objects:
    - kind: Node
      metadata: {name: master-1}
      status:
        conditions:
          - type: Ready
            status: "False"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: KubeletNotReady
            message: PLEG is not healthy
- name: a node is Ready, but its pool waits for it because its network is unavailable
  upgrade_to: "4.16"
  objects:
    - kind: Node
      metadata: {name: worker-1}
      status:
        conditions:
          - {type: Ready, status: "True", lastTransitionTime: "2024-05-01T12:00:00Z"}
          - type: NetworkUnavailable
            status: "True"
            lastTransitionTime: "2024-05-01T12:00:00Z"
            reason: NoRouteCreated
            message: Node created without a route
  finds: [critical worker-1 blocks]
