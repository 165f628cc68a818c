apiVersion: extensions/v1beta1
kind: DaemonSet
metadata:
  name: sync
spec:
  selector:
    matchLabels: {app: sync}
  updateStrategy:
    type: RollingUpdate
  template:
    metadata:
      labels: {app: sync, component: network, type: infra, openshift.io/component: sync}
    spec:
      hostNetwork: true
      hostPID: true
      terminationGracePeriodSeconds: 1
      tolerations:
      - operator: Exists
      containers:
      - name: sync
        image: registry.example.com/node:v3.11
        securityContext: {privileged: true}
        command:
        - /bin/bash
        - -c
        - |
          # Never run: the unit lab-sync on each node does the work. It fetches the ConfigMap
          # named by BOOTSTRAP_CONFIG_NAME, appends KUBELET_HOSTNAME_OVERRIDE, and then:
          hash=$(md5sum </etc/origin/node/node-config.yaml)
          oc annotate --overwrite node "$HOSTNAME" node.openshift.io/md5sum="${hash%% *}"
