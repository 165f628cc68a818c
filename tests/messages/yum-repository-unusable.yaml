finds:
  - |
    Cannot find a valid baseurl for repo: base/7/x86_64
  - |
    failure: repodata/repomd.xml from paas: [Errno 256] No more mirrors to try.
  - |
    Cannot retrieve metalink for repository: epel/x86_64.
  - |
    Could not parse metalink https://mirrors.example.com/metalink?repo=epel-7 error was
  - |
    Error: Failed to download metadata for repo 'appstream'
  - |
    Error: Cannot retrieve repository metadata (repomd.xml) for repository: paas.
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "No package matching 'docker' found available, installed or updated", "rc": 126}
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "No package matching 'glusterfs-fuse' found available, installed or updated", "rc": 126}
  - |
    fatal: [master1.example.com]: FAILED! => {"failures": ["No package python-ipaddress available."], "msg": "Failed to install some of the specified packages"}
  - |
    Public key for origin-3.11.0-1.el7.x86_64.rpm is not installed
leaves:
  - |
    fatal: [master1.example.com]: FAILED! => {"msg": "No package matching 'origin-node-3.11*' found available, installed or updated"}
