# shellcheck shell=bash
# The order in which a lab comes up and goes away.

lab_up() {
    check_usable
    require_installed
    load_scenario "$1"
    umask 022
    mkdir "$STATE" 2>/dev/null || die "a lab is already up; remove it with: ${OCP_FIX_LAB_NAME:+OCP_FIX_LAB_NAME=$LAB_NAME }lab down"
    mount -t tmpfs -o mode=0755 ocp-fix-lab "$STATE"
    echo "$1" >"$STATE/scenario"

    alone create_network
    write_files
    each boot_host "${HOSTS[@]}"
    each wait_for_boot "${HOSTS[@]}"
    start_api
    start_cluster
    after_start
}

lab_down() {
    require_root
    remove_cgroups
    alone remove_network
    # Lazily, because someone's shell may be in the work folder. This takes the overlays with it.
    ! mountpoint -q "$STATE" || umount --lazy "$STATE"
    [[ ! -d $STATE ]] || rmdir "$STATE"
}

# each FUNCTION HOST...
each() {
    local host
    for host in "${@:2}"; do
        "$1" "$host"
    done
}

write_files() {
    create_ca
    issue_master_credentials
    create_bastion
    each create_host "${HOSTS[@]}"
    each set_up_master "${MASTERS[@]}"
    set_up_etcd
    each set_up_node "${NODES[@]}"
    if has_load_balancer; then
        set_up_load_balancer
    fi
    before_boot
    publish_serial_file
}

start_api() {
    local host
    start_etcd
    for host in "${MASTERS[@]}"; do
        start_units "$host" "$(api_unit)"
    done
    for host in "${MASTERS[@]}"; do
        wait_for "the API on $host" request "$host" /healthz
    done
    if has_load_balancer; then
        start_units api haproxy
        wait_for "the load balancer" request api /healthz
    fi
}

start_cluster() {
    local host
    render objects/role-binding.yaml | create /apis/rbac.authorization.k8s.io/v1/clusterrolebindings
    for host in "${NODES[@]}"; do
        [[ ${NODE_STATE[$host]} != not-ready ]] || create_not_ready_node "$host"
    done
    if is_bootstrapped; then
        create_addons
        start_units master1 lab-project-selector
    fi
    for host in "${MASTERS[@]}"; do
        [[ -z $(controllers_unit) ]] || start_units "$host" "$(controllers_unit)"
    done
    each start_node "${NODES[@]}"
    each wait_for_node "${NODES[@]}"
    wait_for "the controllers" request master1 /api/v1/namespaces/default/serviceaccounts/default
    if is_bootstrapped; then
        settle_addons
    fi
}
