apiVersion: v1
dnsDomain: cluster.local
kind: NodeConfig
kubeletArguments:
  cert-dir:
  - /etc/origin/node/certificates
  node-labels:
  - @LABELS@
  pod-manifest-path:
  - /etc/origin/node/pods
  rotate-certificates:
  - 'true'
masterKubeConfig: node.kubeconfig
networkConfig:
  mtu: 1450
  networkPluginName: cni
proxyArguments:
  cluster-cidr:
  - 10.128.0.0/14
servingInfo:
  bindAddress: 0.0.0.0:10250
  clientCA: client-ca.crt
volumeDirectory: /var/lib/origin/openshift.local.volumes
dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
