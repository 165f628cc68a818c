allowDisabledDocker: false
apiVersion: v1
dnsDomain: cluster.local
kind: NodeConfig
kubeletArguments:
  node-labels:
  - @LABELS@
masterKubeConfig: system:node:@INSTALLED_NAME@.kubeconfig
# The MTU leaves room for the overlay's header.
networkConfig:
   mtu: 1450
   networkPluginName: redhat/openshift-ovs-subnet
nodeName: @NODE_NAME@
servingInfo:
  bindAddress: 0.0.0.0:10250
  certFile: server.crt
  clientCA: ca.crt
  keyFile: server.key
volumeDirectory: /var/lib/origin/openshift.local.volumes
dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
