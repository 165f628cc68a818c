# The API objects of nodes $first up to $last, as [METHOD, PATH, OBJECT]. Each node has ten pods: sync,
# calico-node, proxy-and-dns and seven of applications. One node in 50 lacks the sync pod's annotation.

def TIME: "2019-01-07T09:00:00Z";
def DIGEST: "sha256:" + "0f1e2d3c4b5a6978" * 4;
def name: "node\("000\(.)"[-4:]).example.com";
def address: "10.0.\(. / 250 | floor).\(. % 250 + 1)";

def condition($type; $status; $reason; $message):
  {$type, $status, $reason, $message, lastHeartbeatTime: (now | todate), lastTransitionTime: TIME};

def node:
  {cpu: "16", memory: "65806020Ki", pods: "250", "hugepages-2Mi": "0"} as $resources
  | {
      apiVersion: "v1",
      kind: "Node",
      metadata: {
        name: name,
        labels: {
          "beta.kubernetes.io/arch": "amd64",
          "beta.kubernetes.io/os": "linux",
          "failure-domain.beta.kubernetes.io/zone": "zone-\(. % 3)",
          "kubernetes.io/hostname": name,
          "node-role.kubernetes.io/compute": "true",
          "projectcalico.org/ds-ready": "true"
        },
        annotations: (
          {"volumes.kubernetes.io/controller-managed-attach-detach": "true"}
          + if . % 50 == 0 then {} else {"node.openshift.io/md5sum": $hash} end
        )
      },
      spec: {externalID: name},
      status: {
        capacity: $resources,
        allocatable: $resources,
        addresses: [{type: "InternalIP", address: address}, {type: "Hostname", address: name}],
        daemonEndpoints: {kubeletEndpoint: {Port: 10250}},
        conditions: [
          condition("OutOfDisk"; "False"; "KubeletHasSufficientDisk"; "kubelet has sufficient disk space available"),
          condition("MemoryPressure"; "False"; "KubeletHasSufficientMemory"; "kubelet has sufficient memory available"),
          condition("DiskPressure"; "False"; "KubeletHasNoDiskPressure"; "kubelet has no disk pressure"),
          condition("PIDPressure"; "False"; "KubeletHasSufficientPID"; "kubelet has sufficient PID available"),
          condition("Ready"; "True"; "KubeletReady"; "kubelet is posting ready status")
        ],
        nodeInfo: {
          architecture: "amd64",
          bootID: DIGEST[7:43],
          containerRuntimeVersion: "docker://1.13.1",
          kernelVersion: "3.10.0-957.el7.x86_64",
          kubeProxyVersion: "v1.11.0+d4cacc0",
          kubeletVersion: "v1.11.0+d4cacc0",
          machineID: DIGEST[7:39],
          operatingSystem: "linux",
          osImage: "CentOS Linux 7 (Core)",
          systemUUID: DIGEST[7:43]
        },
        images: [
          range(20) | "registry.example.com/library/image-\(.)"
          | {names: ["\(.)@\(DIGEST)", "\(.):latest"], sizeBytes: 312000000}
        ]
      }
    };

def pod($namespace; $owner; $kind; $labels):
  "registry.example.com/\($namespace)/\($owner)" as $image
  | {
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        name: "\($owner)-\(.)",
        $namespace,
        $labels,
        annotations: {"openshift.io/scc": "restricted"},
        ownerReferences: [{apiVersion: "apps/v1", $kind, name: $owner, uid: DIGEST[7:43], controller: true}]
      },
      spec: {
        nodeName: name,
        serviceAccountName: "default",
        imagePullSecrets: [{name: "default-dockercfg-x7k2p"}],
        volumes: [{name: "token", secret: {secretName: "default-token-9zq4m"}}, {name: "data", emptyDir: {}}],
        containers: [{
          name: $owner,
          image: "\($image):v1",
          env: [range(5) | {name: "SETTING_\(.)", value: "value-\(.)"}],
          ports: [{containerPort: 8080}],
          resources: {requests: {cpu: "100m", memory: "200Mi"}, limits: {memory: "512Mi"}},
          readinessProbe: {httpGet: {path: "/healthz", port: 8080}},
          securityContext: {runAsUser: 1000120000, capabilities: {drop: ["KILL", "MKNOD", "SETGID", "SETUID"]}},
          volumeMounts: [
            {name: "token", mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", readOnly: true},
            {name: "data", mountPath: "/data"}
          ]
        }]
      },
      status: {
        phase: "Running",
        hostIP: address,
        podIP: address,
        qosClass: "Burstable",
        startTime: TIME,
        conditions: [{type: ("Initialized", "Ready", "PodScheduled"), status: "True", lastTransitionTime: TIME}],
        containerStatuses: [{
          name: $owner,
          image: "\($image):v1",
          imageID: "docker-pullable://\($image)@\(DIGEST)",
          containerID: "docker://\(DIGEST[7:])",
          ready: true,
          restartCount: 0,
          state: {running: {startedAt: TIME}}
        }]
      }
    };

def pods:
  pod("openshift-node"; "sync"; "DaemonSet";
      {app: "sync", component: "network", type: "infra", "openshift.io/component": "sync"}),
  pod("kube-system"; "calico-node"; "DaemonSet"; {"k8s-app": "calico-node"}),
  pod("kube-proxy-and-dns"; "proxy-and-dns"; "DaemonSet"; {app: "proxy-and-dns"}),
  (range(7) as $app | pod("project-\(. / 20 | floor)"; "app-\($app)"; "ReplicaSet"; {app: "app-\($app)"}));

def projects:
  select(. % 20 == 0) | {apiVersion: "v1", kind: "Namespace", metadata: {name: "project-\(. / 20)"}};

def collection: "/api/v1/namespaces/\(.metadata.namespace)/pods";

# A pod is created without its status, so each stage must end before the next begins.
range($first; $last)
| if $stage == "nodes" then (node | ["POST", "/api/v1/nodes", .]), (projects | ["POST", "/api/v1/namespaces", .])
  elif $stage == "pods" then pods | ["POST", collection, del(.status)]
  else pods | ["PUT", "\(collection)/\(.metadata.name)/status", del(.spec)]
  end
