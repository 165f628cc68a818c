# A placeholder: the unit lab-static-pod-@COMPONENT@ does this pod's work.
apiVersion: v1
kind: Pod
metadata:
  name: master-@COMPONENT@
  namespace: kube-system
  labels:
    openshift.io/component: @COMPONENT@
spec:
  hostNetwork: true
  containers:
  - name: @COMPONENT@
    image: registry.example.com/control-plane:v3.11
