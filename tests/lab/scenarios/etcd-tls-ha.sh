# shellcheck shell=bash
# Nothing is wrong. Three masters each run a member of etcd with TLS, and have all four CAs.
cluster 3.9 atomic-openshift
master master1.example.com
master master2.example.com
master master3.example.com
node node1.example.com
etcd_with_tls master1 master2 master3

before_boot() {
    add_front_proxy_and_service_signer
}
