# A healthy OpenShift 4.15, cut down to what ocp-fix reads. Each fault is merged into this.
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-config}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-config-managed}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-operators}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-cluster-version}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-machine-api}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-version-operator, namespace: openshift-cluster-version}
spec:
  replicas: 1
  selector: {matchLabels: {k8s-app: cluster-version-operator}}
  template:
    metadata: {labels: {k8s-app: cluster-version-operator}}
    spec: {containers: [{name: operator, image: "release:4.15.9"}]}
status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: 0b5c1a52-7d0e-4c57-9a41-6f3e2d8c9b10, channel: stable-4.16}
status:
  versionHash: "0123"
  desired: {version: 4.15.9, image: "release:4.15.9", channels: [stable-4.15, stable-4.16]}
  availableUpdates:
    - {version: 4.15.12, image: "release:4.15.12"}
    - {version: 4.16.2, image: "release:4.16.2"}
  history:
    - {state: Completed, version: 4.15.9, image: "release:4.15.9", verified: true,
       startedTime: "2024-04-01T08:00:00Z", completionTime: "2024-04-01T09:00:00Z"}
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Failing, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Progressing, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: ReleaseAccepted, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: RetrievedUpdates, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: authentication}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: console}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: etcd}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: ingress}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: machine-config}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: operator-lifecycle-manager}
spec: {}
status:
  versions: [{name: operator, version: 4.15.9}]
  conditions:
    - {type: Available, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-master-1}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: master}
spec:
  paused: false
  nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ""}}
  configuration: {name: rendered-master-1}
status:
  configuration: {name: rendered-master-1}
  machineCount: 3
  updatedMachineCount: 3
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Updating, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-0
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
  labels: {node-role.kubernetes.io/master: ""}
status:
  addresses: [{type: Hostname, address: master-0}, {type: InternalIP, address: 127.0.1.10}]
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
  labels: {node-role.kubernetes.io/master: ""}
status:
  addresses: [{type: Hostname, address: master-1}, {type: InternalIP, address: 127.0.1.11}]
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: master-2
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
  labels: {node-role.kubernetes.io/master: ""}
status:
  addresses: [{type: Hostname, address: master-2}, {type: InternalIP, address: 127.0.1.12}]
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata: {name: rendered-worker-1}
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
spec:
  paused: false
  nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ""}}
  configuration: {name: rendered-worker-1}
status:
  configuration: {name: rendered-worker-1}
  machineCount: 2
  updatedMachineCount: 2
  conditions:
    - {type: Updated, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Updating, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
    - {type: Degraded, status: "False", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
  labels: {node-role.kubernetes.io/worker: ""}
status:
  addresses: [{type: Hostname, address: worker-0}, {type: InternalIP, address: 127.0.2.10}]
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
  labels: {node-role.kubernetes.io/worker: ""}
status:
  addresses: [{type: Hostname, address: worker-1}, {type: InternalIP, address: 127.0.2.11}]
  conditions:
    - {type: Ready, status: "True", lastTransitionTime: "2024-04-01T09:00:00Z"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: admin-gates, namespace: openshift-config-managed}
data:
  ack-4.13-kube-1.27-api-removals-in-4.14: The gate of an earlier release, which no longer counts.
---
apiVersion: v1
kind: ConfigMap
metadata: {name: admin-acks, namespace: openshift-config}
---
apiVersion: apiserver.openshift.io/v1
kind: APIRequestCount
metadata: {name: flowschemas.v1beta2.flowcontrol.apiserver.k8s.io}
spec: {}
status:
  removedInRelease: "1.29"
  requestCount: 190
  last24h:
    - requestCount: 190
      byNode:
        - nodeName: 127.0.1.10
          requestCount: 190
          byUser:
            - username: system:serviceaccount:kube-system:generic-garbage-collector
              userAgent: kube-controller-manager/v1.28.7
              requestCount: 190
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: backup.v2.1.0
  namespace: openshift-operators
  annotations:
    operatorframework.io/properties: >-
      {"properties":[{"type":"olm.maxOpenShiftVersion","value":"4.17"}]}
spec: {displayName: Backup, install: {strategy: deployment}}
status: {phase: Succeeded}
---
apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata: {name: worker-0, namespace: openshift-machine-api}
spec: {}
status:
  phase: Running
  nodeRef: {name: worker-0}
  addresses: [{type: Hostname, address: worker-0}, {type: InternalIP, address: 127.0.2.10}]
