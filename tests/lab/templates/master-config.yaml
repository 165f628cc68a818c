# Written by the installer, then edited by hand. Keep the masters alike.
admissionConfig:
  pluginConfig:
    BuildDefaults:
      configuration:
        apiVersion: v1
        env: []
        kind: BuildDefaultsConfig
        resources:
          limits: {}
          requests: {}
    # No overrides are in use yet.
    BuildOverrides:
      configuration:
        apiVersion: v1
        kind: BuildOverridesConfig
apiLevels:
- v1
apiVersion: v1
controllers: '*'
corsAllowedOrigins:
  - 127.0.0.1
  - localhost
dnsConfig:
  bindAddress: 0.0.0.0:8053
  bindNetwork: tcp4
etcdClientInfo:
@ETCD@
etcdStorageConfig:
  kubernetesStoragePrefix: kubernetes.io
  kubernetesStorageVersion: v1
  openShiftStoragePrefix: openshift.io
  openShiftStorageVersion: v1
kind: MasterConfig
kubeletClientInfo:
  ca: ca-bundle.crt
  certFile: master.kubelet-client.crt
  keyFile: master.kubelet-client.key
  port: 10250
kubernetesMasterConfig:
  apiServerArguments:
    storage-backend:
    - etcd3
  controllerArguments:
  masterCount: @MASTER_COUNT@
  masterIP: @ADDRESS@
  servicesNodePortRange: ""
  servicesSubnet: 172.30.0.0/16
masterClients:
  externalKubernetesKubeConfig: ""
  openshiftLoopbackKubeConfig: openshift-master.kubeconfig
masterPublicURL: @API_URL@
networkConfig:
  clusterNetworkCIDR: 10.128.0.0/14
  hostSubnetLength: 9
  serviceNetworkCIDR: 172.30.0.0/16  # must match servicesSubnet
oauthConfig:
  grantConfig:
    method: auto
  identityProviders:
  - challenge: true
    login: true
    mappingMethod: claim
    name: directory
    provider:
      apiVersion: v1
      attributes:
        id: [dn]
        preferredUsername: [uid]
      bindDN: cn=reader,dc=example,dc=com
      bindPassword: lab-planted-secret
      insecure: false
      kind: LDAPPasswordIdentityProvider
      url: ldaps://ldap.example.com/ou=people,dc=example,dc=com?uid
  masterCA: ca-bundle.crt
  masterPublicURL: @API_URL@
  masterURL: @API_URL@
projectConfig:
  defaultNodeSelector: "@DEFAULT_SELECTOR@"
  projectRequestMessage: ""
routingConfig:
  subdomain:  "apps.example.com"
serviceAccountConfig:
  masterCA: ca-bundle.crt
  privateKeyFile: serviceaccounts.private.key
  publicKeyFiles:
  - serviceaccounts.public.key
servingInfo:
  bindAddress: 0.0.0.0:8443
  bindNetwork: tcp4
  certFile: master.server.crt
  clientCA: @CLIENT_CA@
  keyFile: master.server.key
  maxRequestsInFlight: 500
  requestTimeoutSeconds: 3600
