apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: calico-kube-controllers
spec:
  replicas: 1
  template:
    metadata:
      labels: {k8s-app: calico-kube-controllers}
    spec:
      hostNetwork: true
      nodeSelector:
        node-role.kubernetes.io/master: "true"
      containers:
      - name: calico-kube-controllers
        image: registry.example.com/calico/kube-controllers:v3.1.3
