finds:
  - |
    Upgradeable=False MissingUpgradeableAnnotation: Upgradeable annotation on the object needs updating before upgrade.
leaves:
  - |
    cloud-credential 4.12.9 True False False 88d
