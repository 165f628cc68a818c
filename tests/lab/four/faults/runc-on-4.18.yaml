# The cluster is at 4.18, and its workers are still on runc.
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {channel: stable-4.18}
status:
  desired: {version: 4.18.5, image: "release:4.18.5"}
  history:
    - {state: Completed, version: 4.18.5, image: "release:4.18.5", verified: true,
       startedTime: "2024-04-01T08:00:00Z", completionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: 00-override-worker-generated-crio-default-container-runtime}
spec: {kernelType: default}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  configuration:
    name: rendered-worker-1
    source: [{name: 00-override-worker-generated-crio-default-container-runtime}]
status:
  configuration: {name: rendered-worker-1}
