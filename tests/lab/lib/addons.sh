# shellcheck shell=bash
# The API objects of a 3.11 cluster with Calico: node groups, the sync DaemonSet and the network's pods.

readonly WORKLOADS=/apis/extensions/v1beta1/namespaces
readonly MD5_ANNOTATION=node.openshift.io/md5sum

create_addons() {
    local namespace group
    wait_for "the kube-system namespace" request master1 /api/v1/namespaces/kube-system
    for namespace in openshift-node kube-proxy-and-dns; do
        printf 'apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}\n' "$namespace" | create /api/v1/namespaces
    done
    for namespace in kube-system openshift-node kube-proxy-and-dns; do
        merge "/api/v1/namespaces/$namespace" '{"metadata": {"annotations": {"openshift.io/node-selector": ""}}}'
    done
    for group in master infra compute master-infra all-in-one; do
        render objects/node-group.yaml GROUP="$group" CONFIG="$(group_config "$group" | sed 's/^/    /')" |
            create /api/v1/namespaces/openshift-node/configmaps
    done
    render objects/sync.yaml | create "$WORKLOADS/openshift-node/daemonsets"
    render objects/calico-node.yaml | create "$WORKLOADS/kube-system/daemonsets"
    render objects/calico-kube-controllers.yaml | create "$WORKLOADS/kube-system/deployments"
    render objects/proxy-and-dns.yaml | create "$WORKLOADS/kube-proxy-and-dns/daemonsets"
}

settle_addons() {
    local host
    for host in "${NODES[@]}"; do
        if node_has_calico_label "$host"; then
            merge "$(node_path "$host")" '{"metadata": {"labels": {"projectcalico.org/ds-ready": "true"}}}'
        fi
        if [[ ${NODE_STATE[$host]} == not-ready ]]; then
            annotate_as_synced "$host"
        fi
    done
    for host in "${NODES[@]}"; do
        if [[ ${NODE_STATE[$host]} == ready ]]; then
            wait_for_addons_on "$host"
        fi
    done
    wait_for "the Calico controllers" \
        holds "$WORKLOADS/kube-system/deployments/calico-kube-controllers" '.status.readyReplicas == 1'
}

# A node that is locked out now had synced before.
annotate_as_synced() {
    local hash
    hash=$(group_config "${NODE_GROUP[$1]}" | md5sum)
    merge "$(node_path "$1")" "{\"metadata\": {\"annotations\": {\"$MD5_ANNOTATION\": \"${hash%% *}\"}}}"
}

wait_for_addons_on() {
    local daemons=2
    ! node_has_calico_label "$1" || daemons=3
    wait_for "the DaemonSet pods on $1" holds "/api/v1/pods?fieldSelector=spec.nodeName=$1.$DOMAIN" \
        "[.items[] | select(.metadata.ownerReferences[0].kind == \"DaemonSet\" and .status.containerStatuses[0].ready)]
         | length == $daemons"
    if node_can_sync "$1"; then
        wait_for "$1 to sync" holds "$(node_path "$1")" ".metadata.annotations[\"$MD5_ANNOTATION\"]"
    else
        wait_for "$1 to fail to sync" on_host "$1" journalctl --unit lab-sync --grep 'Unable to'
    fi
}
