finds:
  - |
    ERROR! Syntax Error while loading YAML. The offending line appears to be: [OSEv3:children]
leaves:
  - |
    ERROR! Syntax Error while loading YAML. The offending line appears to be: - name: Copy: a file
