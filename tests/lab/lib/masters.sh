# shellcheck shell=bash
# Files and units of the masters and the load balancer.

readonly ADMIN=$CA/admin

issue_master_credentials() {
    issue_client "$ADMIN" system:admin system:cluster-admins/O=system:masters
    write_kubeconfig "$ADMIN" system:admin
    issue_client "$CA/master.kubelet-client" system:openshift-node-admin system:node-admins
    copy_key serviceaccounts "$CA/serviceaccounts.private.key"
    openssl pkey -in "$CA/serviceaccounts.private.key" -pubout -out "$CA/serviceaccounts.public.key"
}

api_unit() {
    if is_bootstrapped; then
        echo lab-static-pod-api
    elif [[ $RELEASE == 3.6 ]] && ! has_load_balancer; then
        echo "$SERVICE_TYPE-master"
    else
        echo "$SERVICE_TYPE-master-api"
    fi
}

# Prints nothing where the API's unit runs the controllers too.
controllers_unit() {
    api_unit | sed -n 's/-api$/-controllers/p'
}

set_up_master() {
    local host=$1 folder
    folder=$(root_of "$host")/etc/origin/master
    mkdir -p "$folder"
    cp -p "$CA"/{ca.crt,ca.key,admin.*,master.kubelet-client.*,serviceaccounts.*} "$folder"
    cp "$CA/ca.crt" "$folder/ca-bundle.crt"
    [[ $RELEASE == 3.6 ]] || cp "$CA/ca.crt" "$folder/client-ca-bundle.crt"
    issue_server "$folder/master.server" "$host" "DNS:api.$DOMAIN,DNS:localhost,IP:127.0.0.1,IP:172.30.0.1"
    issue_client "$folder/openshift-master" system:openshift-master system:masters
    write_kubeconfig "$folder/openshift-master" system:openshift-master "$host"
    master_config "$host" | put 0600 "$folder/master-config.yaml"

    if [[ -n $(controllers_unit) ]]; then
        install_unit "$host" "$(api_unit)" master-api
        install_unit "$host" "$(controllers_unit)" master-controllers
    else
        install_unit "$host" "$(api_unit)" master
    fi
    if is_bootstrapped; then
        set_up_static_pods "$host"
    fi
}

master_config() {
    local client_ca=ca.crt selector=region=primary
    [[ $RELEASE != 3.6 ]] || client_ca=ca-bundle.crt
    ! is_bootstrapped || selector=node-role.kubernetes.io/compute=true
    render master-config.yaml API_URL="$API_URL" ADDRESS="$(address_of "$1")" ETCD="$(etcd_client_info)" \
        MASTER_COUNT="${#MASTERS[@]}" CLIENT_CA="$client_ca" DEFAULT_SELECTOR="$selector"
}

set_up_static_pods() {
    local root
    root=$(root_of "$1")
    install -m 0500 "$LAB"/host/master-{logs,restart} "$root/usr/local/bin/"
    render static-pod.yaml COMPONENT=api | put 0600 "$root/etc/origin/node/pods/apiserver.yaml"
    render static-pod.yaml COMPONENT=controllers | put 0600 "$root/etc/origin/node/pods/controller.yaml"
    # A kubelet that starts brings up its static pods.
    printf '[Unit]\nWants=%s.service %s.service\n' "$(api_unit)" "$(controllers_unit)" |
        put 0644 "$root/usr/lib/systemd/system/$SERVICE_TYPE-node.service.d/static-pods.conf"
    install_unit "$1" lab-project-selector project-selector
}

# Call this after the last certificate is issued.
publish_serial_file() {
    cp "$CA/ca.serial.txt" "$(root_of master1)/etc/origin/master/"
}

set_up_load_balancer() {
    local host
    {
        render haproxy.cfg
        for host in "${MASTERS[@]}"; do
            echo "    server $host $(address_of "$host"):8443"
        done
    } | put 0644 "$(root_of api)/etc/haproxy/haproxy.cfg"
}
