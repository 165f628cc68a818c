finds:
  - |
    Unable to update cni config: No networks found in /etc/cni/net.d
  - |
    NetworkPluginNotReady message:docker: network plugin is not ready: cni config uninitialized
leaves:
  - |
    No CNI configuration file in /etc/kubernetes/cni/net.d/. Has your network provider started?
