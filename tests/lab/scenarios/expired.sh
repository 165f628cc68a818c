# shellcheck shell=bash
# Every certificate of the masters and nodes has expired. The services run, and trust none of each other.
cluster 3.9 atomic-openshift
master master1.example.com
master master2.example.com
node node1.example.com

before_boot() {
    add_front_proxy_and_service_signer
}

after_start() {
    local host
    expire_everything
    for host in "${MASTERS[@]}"; do
        on_host "$host" systemctl restart --no-block "$(api_unit)" "$(controllers_unit)"
    done
    for host in "${NODES[@]}"; do
        on_host "$host" systemctl restart --no-block "$SERVICE_TYPE-node"
    done
}
