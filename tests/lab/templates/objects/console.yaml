apiVersion: extensions/v1beta1
kind: Deployment
metadata:
  name: webconsole
spec:
  template:
    metadata:
      labels: {webconsole: "true"}
    spec:
      hostNetwork: true
      containers:
      - name: webconsole
        image: registry.example.com/web-console:v3.11
