# How to read an error that no signature knows. In each list, the first entry that matches wins.
# A capture goes into a command, so none may match a space, a quote or a shell's operator.

errors:
  # Resolve
  - cues: [':53']
    pattern: 'lookup (?<name>[\w.-]+) on (\[::1\]|127\.0\.0\.1):53'
    summary: the host has no DNS server, so it cannot resolve $name
    advice: Run `cat /etc/resolv.conf` and `nmcli device show` there. DHCP or the static network settings must give it a nameserver.
  - cues: [':53']
    pattern: 'lookup (?<name>[\w.-]+) on (?<target>[\w.\[\]:-]+:53): .*(timeout|refused|unreachable|no route|misbehaving)'
    summary: $owner does not answer the lookup of $name
    advice: Run `dig $name` on the node and in a pod. If only the pod fails, check the cluster's DNS and the pod network. If both fail, check the resolver and its forwarders.
  - cues: [no such host, resolve host, name or service not known]
    pattern: '(lookup |[Cc]ould not resolve host(name)?:? |connect to host )(?<target>[\w-]+(\.[\w-]+)*)|Name or service not known'
    summary: DNS has no record for $owner
    advice: Run `dig $target` and `cat /etc/resolv.conf` where the error appears. Add the record, or correct the name or the nameserver.
  # Trust
  - cues: ['x509: ']
    pattern: 'x509: (certificate is (valid for .*?, not|not valid for any names, but wanted to match)|cannot validate certificate for) (?<name>[\w.:-]*\w)'
    summary: the certificate that was served lacks the name $name
    advice: Run `openssl s_client -connect HOST:PORT | openssl x509 -noout -text`. Either the address leads to the wrong server, through DNS, a load balancer or a proxy, or the certificate must be issued again with that name.
  - cues: [expired]
    pattern: '(?i)\bcert(ificate)?s?\b.{0,80}\bexpired|expired cert'
    summary: the certificate of $owner has expired, or a clock is wrong
    advice: Compare `date -u` on both hosts, and run `openssl s_client -connect HOST:PORT | openssl x509 -noout -dates`. `ocp-fix certs` lists the cluster's certificates.
  - cues: [unknown authority, certificate_verify_failed, certificate verify failed, issuer is not recognized, unable to get local issuer, self signed certificate, self-signed certificate, pkix path]
    pattern: '.'
    summary: the client does not trust the CA behind the certificate of $owner
    advice: Run `openssl s_client -showcerts -connect HOST:PORT` to see the issuer. Add that CA to the client's trust bundle. If the issuer is a surprise, a proxy or a load balancer answers, or the files are from another installation.
  - cues: [bad certificate, unknown certificate]
    pattern: 'tls: (bad|unknown) certificate'
    summary: one side of a TLS connection refuses the certificate of the other
    advice: Run `openssl x509 -noout -issuer -dates` on the client's and the server's certificate, and compare each issuer with the CA that the other side trusts.
  - cues: [http response to https, first record does not look like, oversized record]
    pattern: '.'
    summary: $owner speaks plain HTTP, and the client expects TLS
    advice: Run `curl -v http://$target/`. Give the server a certificate, or list it as an insecure registry. If this is a proxy, its address must start with `http://`.
  # Reach
  - cues: [proxyconnect]
    pattern: 'proxyconnect'
    summary: the request goes to a proxy, which does not work
    advice: Run `env | grep -i proxy` and `curl -v -x PROXY URL`. Correct the proxy's address, or add the internal name to `NO_PROXY`.
  - cues: [refused]
    pattern: '(dial (tcp|udp)[46]? |connection to the server |onnect to )(?<target>[\w.\[\]:-]+:[0-9]+)[:;]? .{0,30}refused'
    summary: nothing listens for $owner
    advice: Run `ss -lntp` on that host. If the port is closed, its service is down or still starting. If it is open, a load balancer or a firewall refuses.
  - cues: [no route to host, network is unreachable, host is down]
    pattern: '((dial (tcp|udp)[46]? |onnect to )(?<target>[\w.\[\]:-]+:[0-9]+).{0,30})?([Nn]o route to host|[Nn]etwork is unreachable|[Hh]ost is down)'
    summary: the network has no way to $owner
    advice: Run `ip route get ADDRESS` and `ping ADDRESS`, and `iptables -L -n` on both hosts. The host is down, a route is missing, or a firewall rejects the port.
  - cues: [i/o timeout, timed out, client.timeout, handshake timeout, awaiting headers]
    pattern: 'dial (tcp|udp)[46]? (?<target>[\w.\[\]:-]+:[0-9]+): .{0,30}(timeout|timed out)|://\S+ .{0,120}(Client\.Timeout|handshake timeout|awaiting headers|i/o timeout|[Cc]onnection timed out)'
    summary: $owner does not answer
    advice: Run `curl -vk --max-time 10 https://$target/` from the same place. If it hangs at connect, a firewall, a security group or a missing proxy drops the packets. If it hangs later, the server is overloaded or the MTU is wrong.
  - cues: [refused]
    pattern: '(unix://|dial unix )(?<target>/[\w./-]+).*refused|[Cc]onnection refused'
    summary: nothing listens for $owner
    advice: Run `ss -lntpx` on that host, and read the log of the service that should listen there.
  - cues: [eof, connection reset, bad gateway, service unavailable, gateway time]
    pattern: '://\S+"?: .{0,80}(EOF|connection reset|Bad Gateway|Service Unavailable|Gateway Time)'
    summary: the load balancer or proxy for $owner has no working server behind it
    advice: Run `curl -vk https://$target/`, and then ask each server directly. Check the load balancer's backends and their health checks.
  - cues: [deadline exceeded]
    pattern: '://\S+"?: context deadline exceeded'
    summary: $owner does not answer in time
    advice: Run `curl -vk --max-time 10 https://$target/` from the same place, and read that server's log.
  - cues: [cannot connect to the docker daemon, docker daemon running]
    pattern: '.'
    summary: Docker does not run, or the user may not open its socket
    advice: Run `systemctl status docker` and `ls -l /var/run/docker.sock`.
  - cues: [currently unable to handle the request, unable to retrieve the complete list of server apis]
    pattern: '.'
    summary: an aggregated API does not answer the API server
    advice: Run `oc get apiservices` and look for `False`. Then check that its pods run, and that the masters reach them over the pod network.
  - cues: [no endpoints available]
    pattern: 'no endpoints available for service \W{0,2}(?<name>[\w.:-]+)'
    summary: the Service $name has no ready pod
    advice: Run `oc get pods,endpoints` in its namespace, and read the log and the events of its pod.
  # Authenticate
  - cues: [forbidden]
    pattern: 'User \W{0,2}(?<name>[\w:@.-]+)\W{0,2} cannot'
    summary: the user $name lacks a permission
    advice: Run `oc whoami` and `oc adm policy who-can VERB RESOURCE`. Grant a role, or log in as a user that has one. `system:anonymous` means that no valid login was sent.
  - cues: [permission denied (publickey]
    pattern: '.'
    summary: SSH refuses the key or the user
    advice: Run `ssh -v USER@HOST` with the same key. On OpenShift 4 the user is `core`, and the key is the one in install-config.yaml.
  - cues: [unauthorized, authentication required, no basic auth, must be logged in, invalid username, provide credentials, login failed, authenticationfailed, authentication failed, access denied, access to the resource is denied]
    pattern: '.'
    summary: $owner refuses the credentials, or got none
    advice: Try the same login by hand, with `oc login -v=6`, `podman login` or the provider's client. Check that the token, password or pull secret is the right one and has not expired.
  # Pull
  - cues: [manifest unknown, not found, does not exist, no such image]
    pattern: '[Mm]anifest unknown|(manifest for|[Ii]mage|[Tt]ag) \S+ not found|repository does not exist|[Nn]o such image'
    summary: the registry has no such image or tag
    advice: Run `skopeo inspect docker://IMAGE`. Correct the name or the tag, or mirror the image.
  - cues: [errimagepull, imagepullbackoff, failed to pull, error pulling, back-off pulling]
    pattern: '.'
    summary: an image cannot be pulled
    advice: Run `oc describe pod POD` for the registry's answer, and pull the image by hand on the node. Check its name, the pull secret, the proxy and the registry's CA.
  - cues: [unexpected http status]
    pattern: 'unexpected HTTP status: 5'
    summary: the registry fails on its own side
    advice: Read the registry's log. Most often it cannot write to its storage, so check the volume's owner, mode and free space.
  # The host
  - cues: [no space left, disk quota exceeded]
    pattern: '.'
    summary: a filesystem is full
    advice: Run `df -h` and `df -i` on that host. Remove old images and logs, or grow the disk.
  - cues: [crc mismatch, corrupt, i/o error, input/output error]
    pattern: '.'
    summary: data on a disk is damaged, or the disk fails
    advice: Run `dmesg` on that host, and check the disk. For etcd, keep a copy of the data folder, then replace the member or restore a backup.
  - cues: [oomkilled, out of memory, outofmemory, cannot allocate memory, oom-kill]
    pattern: '.'
    summary: a process ran out of memory
    advice: Run `free -m` and `dmesg | grep -i oom` on the node. Raise the container's memory limit, or give the host more memory.
  - cues: [too many open files]
    pattern: '.'
    summary: a process has used up its file descriptors or inotify watches
    advice: Run `cat /proc/PID/limits` and `sysctl fs.inotify`. Raise the limit, or restart the process that leaks.
  - cues: [permission denied, operation not permitted, read-only file system]
    pattern: '(?<target>/[\w./@:-]*\w)\W{0,4}([Pp]ermission denied|[Oo]peration not permitted|[Rr]ead-only file system)'
    summary: a process may not use $owner
    advice: Run `ls -ldZ $target` and `ausearch -m avc -ts recent`. Check the owner, the mode and the SELinux label. A pod runs with a random user id.
  - cues: [no such file]
    pattern: '(?<target>[\w.~-]*[/.][\w./@:-]*\w)\W{0,4}[Nn]o such file|[Nn]o such file or directory: \W{0,3}/'
    summary: $owner does not exist
    advice: Run `ls -l $target` there. Check the path in the config, and whether the step that should create it has failed earlier.
  - cues: [command not found, executable file not found]
    pattern: '.'
    summary: a program is not installed, or is not on the PATH
    advice: Run `command -v PROGRAM` as the same user, also under sudo. Install its package, or correct the PATH or the image.
  - cues: [exec format error]
    pattern: '.'
    summary: a program is built for another processor architecture
    advice: Compare `uname -m` with the architecture of the image or the download.
  - cues: [unknown flag, flag provided but not defined, unknown command, unsupported parameter]
    pattern: '.'
    summary: a program gets an option that its version does not have
    advice: Compare the versions of the client, the playbooks and the cluster. Use those of one release.
  - cues: ['yaml: ', 'cannot unmarshal', syntax error while loading yaml, invalid character]
    pattern: 'yaml: (line|unmarshal)|cannot unmarshal|Syntax Error while loading YAML|invalid character'
    summary: a file or an answer is not the YAML or JSON that was expected
    advice: Look at the line that the message names. Check indentation, quoting and the type of the value.
  - cues: [no matches for kind, have a resource type]
    pattern: '.'
    summary: the cluster does not have that kind of object in that version
    advice: Run `oc api-resources`. Install the operator that brings it, or use the API version of this release.
  - cues: [has no attribute]
    pattern: "(object|element).? has no attribute"
    summary: the playbook reads a fact or a variable that this host does not have
    advice: Look for an earlier failure of the same host. Check the inventory's groups and variables, and that the playbooks and Ansible fit the release.
  # Wait for
  - cues: [' is short of replicas']
    pattern: '^\S+ (?<name>[\w.-]+) is short of replicas'
    summary: $name has fewer ready replicas than it wants
    advice: Run `oc get pods,events` in its namespace, or `oc get machines` for a MachineSet, and scan that output.
  - cues: [hostalreadyclaimed]
    pattern: '.'
    summary: an older route already has this host name
    advice: Run `oc get routes --all-namespaces` and look for the same host. Delete one of the two, or change its host.
  - cues: [crashloopbackoff, back-off restarting, ' is restarting again']
    pattern: '.'
    summary: a container crashes again and again
    advice: Run `oc logs --previous POD` and `oc describe pod POD`, and scan that output.
  - cues: [probe failed]
    pattern: '(?<name>Readiness|Liveness|Startup) probe failed'
    summary: a container does not pass its $name probe
    advice: Run `oc logs POD`, and call the probe's address from the node. The program is not up, starts too slowly, or the pod network is broken.
  - cues: [' is pending']
    pattern: '^pod \S+ is Pending'
    summary: a pod has not been scheduled or started
    advice: Run `oc describe pod POD`. Its events say which selector, taint, resource or volume is missing.
  - cues: [' is containercreating', ' is init:']
    pattern: '^pod \S+ is '
    summary: a pod does not get its network, its volumes or its image
    advice: Run `oc describe pod POD` for its events, and read the kubelet's journal on its node.
  - cues: [' is error', ' is not ready', ' is evicted', 'containererror', 'configerror']
    pattern: '^pod \S+ is '
    summary: a pod has failed, or is not ready
    advice: Run `oc logs POD` and `oc describe pod POD`, and scan that output.
  - cues: ['job for ', 'failed to start ', 'unable to start service', 'unable to restart service']
    pattern: '(Job for|Unable to (re)?start service) (?<name>[\w@.-]*\w)'
    summary: the service $name does not start
    advice: Run `journalctl -u $name -n 100` on that host, and scan that output. The cause is there.

# Whose address or path it is.
owners:
  - pattern: ':22623$'
    name: the machine config server
    advice: The load balancer must send port 22623 of `api-int` to the bootstrap host, and later to the masters.
  - pattern: ':(2379|2380|4001)$|^/var/lib/etcd|^/etc/etcd'
    name: etcd
    advice: Read etcd's log on that member, with `journalctl -u etcd`, `master-logs etcd etcd` or `crictl logs`.
  - pattern: ':10250$|^/var/lib/kubelet'
    name: the kubelet
    advice: Read the kubelet's journal on that node. The masters must reach its port 10250.
  - pattern: '^172\.30\.0\.1(:443)?$|^kubernetes\.default'
    name: the API's Service
    advice: From a pod, this points to the pod network or a firewall between the nodes, so read the SDN's or OVN's log on that node.
  - pattern: '^172\.30\.0\.10:53$'
    name: the cluster's DNS
    advice: Run `oc get pods -n openshift-dns -o wide`. It forwards to the node's resolvers.
  - pattern: ':(53|8053)$'
    name: the DNS server
    advice: On OpenShift 3 this is usually the node's dnsmasq, so run `systemctl status dnsmasq`.
  - pattern: '^(docker-registry|image-registry)\.|^172\.30\.[0-9.]+:5000$'
    name: the internal registry
    advice: Check that the registry's pod runs, and read its log.
  - pattern: '(^|\.)(quay\.io|docker\.io|redhat\.(io|com)|gcr\.io|svc\.ci\.openshift\.org)(:443)?$|:5000$'
    name: the registry
    advice: Try `podman pull` or `docker pull` on the node, with its proxy settings and its pull secret.
  - pattern: '\.apps[.-]|:1936$'
    name: the router
    advice: The wildcard DNS record `*.apps` and the load balancer must lead to the nodes that run the routers.
  - pattern: '^api(-int)?\.|:6443$'
    name: the API server
    advice: '`api` and `api-int` must lead to the load balancer, and that to the masters. On a master or the bootstrap host, run `crictl ps -a` and read the log of kube-apiserver.'
  - pattern: '^10\.1(2[89]|3[01])\.|^172\.30\.|\.svc(\.cluster\.local)?(:|$)'
    name: a pod or a Service
    advice: Check that its pods are ready, and that UDP 4789 or 6081 is open between the nodes.
  - pattern: '^(mirror|registry)\b'
    name: the registry
    advice: Check the registry's own log.
  - pattern: ':8443$'
    name: the API server
    advice: On a master, read its log with `master-logs api api` or `journalctl -u origin-master-api`, and check etcd.
  - pattern: ':2049$'
    name: the NFS server
    advice: Run `showmount -e SERVER` on the node.
  - pattern: ':2400[78]$'
    name: GlusterFS
    advice: Run `gluster peer status` on that host.
  - pattern: ':9200$'
    name: Elasticsearch
    advice: Read the log of the Elasticsearch pod.
  - pattern: 'cni/net\.d'
    name: the network plugin's config
    advice: The SDN's or OVN's pod on that node writes it, so read that pod's log.
  - pattern: '^/etc/origin/master'
    name: the master's config
    advice: The installer writes these files. Compare them with another master's.
  - pattern: '^/etc/origin/node'
    name: the node's config
    advice: The installer and the sync pod write these files. Compare them with another node's.
  - pattern: '^/etc/kubernetes/'
    name: the node's Kubernetes config
    advice: The machine config daemon and the installer pods write these files.
  - pattern: '(docker|crio)\.sock$|^/var/lib/(docker|containers)'
    name: the container runtime
    advice: Run `systemctl status docker` or `systemctl status crio`.

# What a message, or its Ansible task, is about.
components:
  - pattern: '(?i)minishift|\bcrc (start|setup|status|version)|\.crc\b|crc\.testing|crcbundle|cluster up\b|libvirt|hyper-?v|vfkit'
    name: the local VM or its hypervisor
    advice: Start it again with debug logging, such as `crc start --log-level debug`, and check the VM and its network in the hypervisor.
  - pattern: '(?i)terraform|failed to (fetch|generate) (asset|Cluster|Terraform)|infrastructure provisioning'
    name: the installer, as it creates the infrastructure
    advice: The provider's own error is at the end of the message. Check that setting in install-config.yaml and in the provider's account, and destroy the cluster before a retry.
  - pattern: '(?i)bootkube|bootstrap(ping)? (host|node|machine|failed|to complete)'
    name: the bootstrap host
    advice: Run `journalctl -b -u release-image -u bootkube` there, or `openshift-install gather bootstrap`.
  - pattern: '(?i)\bignition\b'
    name: Ignition
    advice: Read the machine's console, and check the Ignition file with `ignition-validate`.
  - pattern: '(?i)machine-?config|rpm-ostree|rendered-(master|worker)|Marking Degraded'
    name: the machine config operator
    advice: Run `oc get machineconfigpools`, and read the log of the machine-config-daemon pod on that node.
  - pattern: '(?i)gluster|heketi'
    name: GlusterFS
    advice: Run `oc get pods` in its namespace, read heketi's log, and run `gluster peer status`.
  - pattern: '(?i)elasticsearch|fluentd|kibana|openshift_logging|logging-es'
    name: the logging stack
    advice: Run `oc get pods` in the logging namespace, and read the log of Elasticsearch first.
  - pattern: '(?i)hawkular|cassandra|heapster|openshift_metrics'
    name: the metrics stack
    advice: Run `oc get pods -n openshift-infra`, and read the log of Cassandra first.
  - pattern: '(?i)service.?catalog|service.?broker'
    name: the service catalog
    advice: Run `oc get pods -n kube-service-catalog`, and read the log of its API server.
  - pattern: '(?i)web.?console|openshift-console|\bconsole (operator|is)'
    name: the web console
    advice: Run `oc get pods,events` in its namespace. Its pods need a schedulable master, the pod network and DNS.
  - pattern: '(?i)prometheus|monitoring|alertmanager'
    name: the monitoring stack
    advice: Run `oc get pods,events -n openshift-monitoring`.
  - pattern: '(?i)dnsmasq|NetworkManager|resolv\.conf|coredns'
    name: the node's DNS
    advice: Run `systemctl status NetworkManager dnsmasq` and `cat /etc/resolv.conf` on that node.
  - pattern: '(?i)canonical host|route \S* ?(is )?not (yet )?(admitted|available)'
    name: the router, which has not admitted a route
    advice: Run `oc get pods -n openshift-ingress -o wide`, and check that a worker is Ready for the routers.
  - pattern: '(?i)oauth|\bldap\b|identity provider|AuthenticationError|authentication (operator|Degraded|is)'
    name: the OAuth server or its identity provider
    advice: Read the log of the OAuth server, which is the master API on OpenShift 3, and check the identity provider's settings.
  - pattern: '(?i)catalogsource|installplan|clusterserviceversion|subscription|\bolm\b'
    name: the Operator Lifecycle Manager
    advice: Run `oc get subscriptions,installplans,csv` in that namespace, and read the log of catalog-operator.
  - pattern: '(?i)\betcd'
    name: etcd
    advice: Read each member's log, and run `etcdctl endpoint health --cluster`.
  - pattern: '(?i)\b(sdn|ovn|ovnkube|ovs|cni|multus|openvswitch|calico|flannel)\b|pod sandbox|NetworkPlugin'
    name: the pod network
    advice: Read the log of the SDN's or OVN's pod on that node, and check that the nodes reach each other.
  - pattern: '(?i)\b(router|haproxy|ingress)\b'
    name: the router
    advice: Run `oc get pods -o wide` in `default` or `openshift-ingress`, and read the router's log and events.
  - pattern: '(?i)docker-registry|image-?registry|push(ing)? image|imagestream'
    name: the image registry
    advice: Check that the registry's pod runs and can write to its storage, and read its log.
  - pattern: '(?i)build error|\bs2i\b|\bsti\b|buildconfig|\bassemble\b'
    name: the build
    advice: Run it again with `oc start-build NAME --build-loglevel=5 --follow`.
  - pattern: '(?i)\b(mount|volume|pvc|persistentvolume|nfs|iscsi|ceph|rbd|csi)\b|FailedMount|MountVolume'
    name: storage
    advice: Run `oc describe pvc NAME`, and try the mount by hand on the node.
  - pattern: '(?i)\b(yum|rpm|dnf|package|repo(sitory)?|excluder)\b'
    name: the packages
    advice: Run `yum repolist` and `yum list --showduplicates PACKAGE` on that host.
  - pattern: '(?i)\b(docker|dockerd|crio|cri-o|runc|containerd)\b|oci runtime'
    name: the container runtime
    advice: Run `systemctl status` and `journalctl -u` for `docker` or `crio` on that node.
  - pattern: '(?i)(origin|openshift)-master|master-api|control.plane|apiserver|openshift_master'
    name: the control plane
    advice: Read the API server's log on a master. On OpenShift 4 use `crictl logs`, and on OpenShift 3 `master-logs api api` or `journalctl -u origin-master-api`.
  - pattern: '(?i)kubelet|(origin|openshift)[-_]node|hyperkube|kubenswrapper|\bcsrs?\b'
    name: the kubelet
    advice: Read its journal on that node, in the unit `kubelet`, `origin-node` or `atomic-openshift-node`, and run `oc get csr`.
  - pattern: '(?i)cluster ?operators?\b|clusterversion'
    name: a cluster operator
    advice: Run `oc get clusteroperators` and `oc describe clusteroperator NAME`, and scan that output.
  - pattern: '(?i)deployer|deploymentconfig|-deploy\b|replicationcontroller|rollout'
    name: a deployment
    advice: Run `oc get events` in its project, and read the logs of the deployer pod and of the new pod.
