apiVersion: extensions/v1beta1
kind: DaemonSet
metadata:
  name: proxy-and-dns
spec:
  template:
    metadata:
      labels: {app: proxy-and-dns}
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 1
      containers:
      - name: proxy-and-dns
        image: registry.example.com/node:v3.11
