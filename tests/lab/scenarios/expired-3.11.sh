# shellcheck shell=bash
# Every certificate of the master and the node has expired. The kubelets are down, and the static pods with them.
cluster 3.11 origin
master master1.example.com
node node1.example.com
kubelets_bootstrap

before_boot() {
    add_front_proxy_and_service_signer
    install_unit master1 lab-service-signer service-signer
}

after_start() {
    hand_out_bootstrap_logins
    add_web_console
    expire_everything
    on_host master1 systemctl stop "$SERVICE_TYPE-node" "$(api_unit)" "$(controllers_unit)"
    on_host node1 systemctl restart --no-block "$SERVICE_TYPE-node"
}
