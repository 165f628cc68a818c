# shellcheck shell=bash
# The rest of a master's CAs, kubelets that bootstrap, and certificates that have run out.

readonly BOOTSTRAPPER=/api/v1/namespaces/openshift-infra/serviceaccounts/node-bootstrapper

# The front-proxy CA ends before a new certificate would, so that tests can see the cap.
add_front_proxy_and_service_signer() {
    local host client=$CA/aggregator-front-proxy
    make_signer "$CA/front-proxy-ca" openshift-signer-front-proxy 400
    make_signer "$CA/service-signer" openshift-service-serving-signer 1825
    copy_key aggregator "$client.key"
    make_certificate "$client" /CN=aggregator-front-proxy -days 400 -set_serial 2 \
        -CA "$CA/front-proxy-ca.crt" -CAkey "$CA/front-proxy-ca.key" \
        -addext extendedKeyUsage=clientAuth -addext basicConstraints=critical,CA:FALSE
    for host in "${MASTERS[@]}"; do
        cp -p "$CA"/{front-proxy-ca,service-signer,aggregator-front-proxy}.* "$(root_of "$host")/etc/origin/master"
        render master-signers.yaml >>"$(root_of "$host")/etc/origin/master/master-config.yaml"
    done
}

# As the installer does it: masters get the administrator's login, and other nodes a token.
hand_out_bootstrap_logins() {
    local host secret token
    echo '{"metadata": {"name": "openshift-infra"}}' | create /api/v1/namespaces
    echo '{"metadata": {"name": "node-bootstrapper"}}' | create "${BOOTSTRAPPER%/*}"
    render objects/bootstrapper-binding.yaml | create /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
    wait_for "the bootstrapper's token" holds "$BOOTSTRAPPER" '.secrets[0]'
    secret=$(request master1 "$BOOTSTRAPPER" | jq -r '.secrets[0].name')
    token=$(request master1 "/api/v1/namespaces/openshift-infra/secrets/$secret" | jq -r '.data.token | @base64d')
    for host in "${NODES[@]}"; do
        if contains "$host" "${MASTERS[@]}"; then
            cat "$ADMIN.kubeconfig"
        else
            sed "s/client-certificate-data: .*/token: $token/; /client-key-data/d" "$ADMIN.kubeconfig"
        fi | put 0600 "$(node_folder "$host")/bootstrap.kubeconfig"
    done
}

# A web console whose secret the stand-in for the service signer makes.
add_web_console() {
    local namespace=/namespaces/openshift-web-console
    render objects/console-namespace.yaml | create /api/v1/namespaces
    render objects/console-service.yaml | create "/api/v1$namespace/services"
    render objects/console.yaml | create "/apis/extensions/v1beta1$namespace/deployments"
    start_units master1 lab-service-signer
    wait_for "the console's secret" request master1 "/api/v1$namespace/secrets/webconsole-serving-cert"
    wait_for "the console" holds "/apis/extensions/v1beta1$namespace/deployments/webconsole" '.status.readyReplicas == 1'
}

# Every leaf of the masters and nodes, and the bastion's kubeconfig.
expire_everything() {
    local host node=/etc/origin/node
    for host in "${MASTERS[@]}"; do
        expire "$host" /etc/origin/master/{{admin,openshift-master}.{crt,kubeconfig},master.{server,kubelet-client}.crt} \
            /etc/origin/master/aggregator-front-proxy.crt
        ! is_bootstrapped || expire "$host" "$node/bootstrap.kubeconfig"
    done
    for host in "${NODES[@]}"; do
        if is_bootstrapped; then
            expire "$host" "$node"/certificates/kubelet-{client,server}-current.pem
        else
            expire "$host" "$node/server.crt" "$node/system:node:$(installed_name "$host")".{crt,kubeconfig}
        fi
    done
    cp "$(root_of master1)/etc/origin/master/admin.kubeconfig" "$WORK/"
}
