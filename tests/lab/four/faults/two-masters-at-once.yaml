# Someone wanted a quicker update.
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master}
spec: {maxUnavailable: 2}
