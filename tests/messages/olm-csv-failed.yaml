finds:
  - |
    Warning TooManyOperatorGroups csv created in namespace with multiple operatorgroups, can't pick one automatically
  - |
    Warning NoOperatorGroup csv in namespace with no operatorgroups
  - |
    Warning UnsupportedOperatorGroup OwnNamespace InstallModeType not supported
leaves:
  - |
    Normal InstallSucceeded install strategy completed with no errors
