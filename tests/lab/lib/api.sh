# shellcheck shell=bash
# Talks to the API as its administrator. curl starts ten times faster than kubectl.

# request HOST PATH CURL_OPTION...
request() {
    nsenter --net="$(namespace_path bastion)" curl --disable --silent --show-error --fail --max-time 10 \
        --noproxy '*' --resolve "$1.$DOMAIN:8443:$(address_of "$1")" \
        --cacert "$CA/ca.crt" --cert "$ADMIN.crt" --key "$ADMIN.key" "${@:3}" "https://$1.$DOMAIN:8443$2"
}

# create PATH: posts the YAML or JSON object on stdin.
create() {
    request master1 "$1" -H 'Content-Type: application/yaml' --data-binary @- >/dev/null
}

# merge PATH PATCH
merge() {
    request master1 "$1" -X PATCH -H 'Content-Type: application/merge-patch+json' --data "$2" >/dev/null
}

# holds PATH JQ_CONDITION
holds() {
    local object
    object=$(request master1 "$1") && jq -e "$2" <<<"$object"
}

node_path() {
    echo "/api/v1/nodes/$1.$DOMAIN"
}

# Leaves the Node object of a kubelet that last reported an hour ago.
create_not_ready_node() {
    render objects/not-ready-node.yaml NAME="$1.$DOMAIN" ADDRESS="$(address_of "$1")" \
        LABELS="$(node_labels "$1" | sed -E 's/=([^,]*)/: "\1"/g')" \
        LAST_HEARTBEAT="$(date -u -d '1 hour ago' +%FT%TZ)" | create /api/v1/nodes
}

wait_for_node() {
    wait_for "the kubelet on $1" on_host "$1" systemctl is-active "$SERVICE_TYPE-node"
    if [[ ${NODE_STATE[$1]} == ready ]]; then
        wait_for "$1 to be Ready" \
            holds "$(node_path "$1")" 'any(.status.conditions[]; .type == "Ready" and .status == "True")'
    else
        wait_for "$1 to be refused" on_host "$1" journalctl --unit "$SERVICE_TYPE-node" --grep 'cannot modify node'
    fi
}
