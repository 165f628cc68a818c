finds:
  - |
    NetworkPluginNotReady message:Network plugin returns error: No CNI configuration file in /etc/kubernetes/cni/net.d/. Has your network provider started?
  - |
    NetworkPluginNotReady message:Network plugin returns error: Missing CNI default network
leaves:
  - |
    Found CNI network multus-cni-network (type=multus) at /etc/kubernetes/cni/net.d/00-multus.conf
