apiVersion: extensions/v1beta1
kind: DaemonSet
metadata:
  name: calico-node
spec:
  template:
    metadata:
      labels: {k8s-app: calico-node}
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 0
      nodeSelector:
        projectcalico.org/ds-ready: "true"
      tolerations:
      - operator: Exists
      containers:
      - name: calico-node
        image: registry.example.com/calico/node:v3.1.3
