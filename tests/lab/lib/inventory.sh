# shellcheck shell=bash
# The openshift-ansible inventory that the scenario would have been installed from.

inventory() {
    local host deployment_type=origin
    [[ $SERVICE_TYPE == origin ]] || deployment_type=openshift-enterprise
    render inventory.ini RELEASE="$RELEASE" DEPLOYMENT_TYPE="$deployment_type"
    if has_load_balancer; then
        echo "openshift_master_cluster_method=native"
        echo "openshift_master_cluster_hostname=api.$DOMAIN"
    fi
    if is_bootstrapped; then
        printf '%s\n' os_sdn_network_plugin_name=cni openshift_use_calico=true openshift_use_openshift_sdn=false
    fi

    printf '\n[masters]\n'
    for host in "${MASTERS[@]}"; do
        installed_name "$host"
    done
    printf '\n[etcd]\n'
    each installed_name "${ETCD_HOSTS[@]}"
    printf '\n[nodes]\n'
    for host in "${NODES[@]}"; do
        echo "$(installed_name "$host") $(node_variables "$host")"
    done
}

node_variables() {
    local label
    if is_bootstrapped; then
        echo "openshift_node_group_name=node-config-${NODE_GROUP[$1]}"
    else
        label=$(node_labels "$1")
        echo "openshift_node_labels=\"{'${label%=*}': '${label#*=}'}\""
    fi
}
