apiVersion: v1
kind: Service
metadata:
  name: webconsole
  annotations:
    service.alpha.openshift.io/serving-cert-secret-name: webconsole-serving-cert
spec:
  selector: {webconsole: "true"}
  ports:
  - port: 443
