# Objects for the commands of the runbooks to change. ocp-fix reads none of them.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sample, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 200Gi}}
---
apiVersion: v1
kind: Namespace
metadata: {name: openshift-ingress}
---
apiVersion: v1
kind: Secret
metadata: {name: sample, namespace: openshift-ingress}
---
apiVersion: v1
kind: Secret
metadata: {name: pull-secret, namespace: openshift-config}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: sample, namespace: kube-system}
data:
  manifest.json: '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "restored"}}'
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata: {name: sample, namespace: openshift-machine-api}
spec: {replicas: 2}
---
apiVersion: operator.openshift.io/v1
kind: Etcd
metadata: {name: cluster}
spec: {managementState: Managed}
---
apiVersion: imageregistry.operator.openshift.io/v1
kind: Config
metadata: {name: cluster}
---
apiVersion: imageregistry.operator.openshift.io/v1
kind: ImagePruner
metadata: {name: cluster}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: other, namespace: shop}
spec: {maxUnavailable: 0}
