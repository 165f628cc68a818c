# shellcheck shell=bash
# Files and units of the nodes.

node_folder() {
    echo "$(root_of "$1")/etc/origin/node"
}

node_sysconfig() {
    echo "$(root_of "$1")/etc/sysconfig/$SERVICE_TYPE-node"
}

set_up_node() {
    local host=$1 root
    root=$(root_of "$host")
    install "$LAB/host/openshift" "$root/usr/bin/"
    install_unit "$host" "$SERVICE_TYPE-node" node
    render node.sysconfig RELEASE="$RELEASE" | put 0644 "$(node_sysconfig "$host")"
    cp -r "$LAB/host/sysctl" "$root/opt/lab/"
    mkdir -p "$(node_folder "$host")"
    set_up_dns "$host"
    if is_bootstrapped; then
        set_up_bootstrapped_node "$host"
    else
        set_up_installer_node "$host"
    fi
}

set_up_dns() {
    local root
    root=$(root_of "$1")
    install_unit "$1" NetworkManager NetworkManager
    install_unit "$1" dnsmasq dnsmasq
    install -D -t "$root/etc/NetworkManager/dispatcher.d" "$LAB/host/99-origin-dns.sh"
    echo DEVICE=eth0 | put 0644 "$root/etc/sysconfig/network-scripts/ifcfg-eth0"
}

# issue_node_credentials HOST NAME: writes system:node:NAME.{crt,key,kubeconfig} on the host.
issue_node_credentials() {
    local user=system:node:$2 stem
    stem=$(node_folder "$1")/$user
    issue_client "$stem" "$user" system:nodes
    write_kubeconfig "$stem" "$user"
}

set_up_installer_node() {
    local host=$1 name folder
    name=$(installed_name "$host")
    folder=$(node_folder "$host")
    cp "$CA/ca.crt" "$folder"
    issue_node_credentials "$host" "$name"
    issue_server "$folder/server" "$host"
    keep_generated_config "$host"
    render node-config.yaml INSTALLED_NAME="$name" NODE_NAME="$host.$DOMAIN" LABELS="$(node_labels "$host")" |
        put 0600 "$folder/node-config.yaml"
}

# The installer keeps what it generated for each node on the first master.
keep_generated_config() {
    local generated name
    generated=$(root_of master1)/etc/origin/generated-configs
    name=node-$(installed_name "$1")
    install -d -m 0700 "$generated"
    cp -a "$(node_folder "$1")" "$generated/$name"
    tar -czf "$generated/$name.tgz" -C "$generated/$name" .
}

set_up_bootstrapped_node() {
    local host=$1 root folder
    root=$(root_of "$host")
    folder=$(node_folder "$host")
    cp "$CA/ca.crt" "$folder/client-ca.crt"
    issue_client "$CA/kubelet-client" "system:node:$host.$DOMAIN" system:nodes
    issue_server "$CA/kubelet-server" "$host"
    store_rotated_certificate "$host" kubelet-client
    store_rotated_certificate "$host" kubelet-server
    render node.kubeconfig API_URL="$API_URL" CA="$(base64 -w0 "$CA/ca.crt")" | put 0600 "$folder/node.kubeconfig"
    group_config "${NODE_GROUP[$host]}" | put 0600 "$folder/node-config.yaml"
    echo "BOOTSTRAP_CONFIG_NAME=node-config-${NODE_GROUP[$host]}" >>"$(node_sysconfig "$host")"

    install_unit "$host" lab-sync sync
    # In place of the sync pod's service account token.
    cat "$ADMIN".{crt,key} | put 0600 "$root/opt/lab/client.pem"
    echo "API_URL=$API_URL" >>"$root/opt/lab/release"

    mkdir -p "$root/etc/NetworkManager/conf.d"
    if node_has_calico_label "$host"; then
        render calico.conf >"$root/etc/NetworkManager/conf.d/calico.conf"
    fi
}

store_rotated_certificate() {
    local folder dated
    folder=$(node_folder "$1")/certificates
    dated=$2-$(date -u +%F-%H-%M-%S).pem
    sed '/-END CERTIFICATE-/q' "$CA/$2.crt" | cat - "$CA/$2.key" | put 0600 "$folder/$dated"
    ln -s "/etc/origin/node/certificates/$dated" "$folder/$2-current.pem"
}

group_labels() {
    case $1 in
        master-infra) printf 'node-role.kubernetes.io/%s=true\n' master infra ;;
        all-in-one) printf 'node-role.kubernetes.io/%s=true\n' master infra compute ;;
        *) echo "node-role.kubernetes.io/$1=true" ;;
    esac | paste -sd,
}

group_config() {
    render group-node-config.yaml LABELS="$(group_labels "$1")" |
        sed "${KUBELETS_BOOTSTRAP:+/^kubeletArguments:/a\\  bootstrap-kubeconfig: [/etc/origin/node/bootstrap.kubeconfig]}"
}

node_labels() {
    if is_bootstrapped; then
        group_labels "${NODE_GROUP[$1]}"
    elif contains "$1" "${MASTERS[@]}"; then
        echo region=infra
    else
        echo region=primary
    fi
}

start_node() {
    start_units "$1" NetworkManager dnsmasq "$SERVICE_TYPE-node"
    if is_bootstrapped; then
        start_units "$1" lab-sync
    fi
}
