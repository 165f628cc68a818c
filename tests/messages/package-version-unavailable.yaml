finds:
  - |
    msg: No Package matching 'origin' found available, installed or updated
  - |
    Not all of the required packages are available at their requested version
  - |
    Some required package(s) are available at a version that is higher than requested
  - |
    Multiple minor versions of these packages are available
  - |
    fatal: [node1.example.com]: FAILED! => {"failures": ["No package origin-node-3.11 available."], "rc": 1}
  - |
    No package atomic-openshift-utils available.
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Package origin not found"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Package 'origin' not found"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Package atomic-openshift not found"}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "Package 'atomic-openshift' not found"}
leaves:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "No package matching 'docker' found available, installed or updated"}
