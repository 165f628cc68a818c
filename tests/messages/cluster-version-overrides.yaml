finds:
  - |
    Upgradeable=False ClusterVersionOverridesSet: Disabling ownership via cluster version overrides prevents upgrades.
leaves:
  - |
    Upstream is unset, so the cluster will use an appropriate default.
