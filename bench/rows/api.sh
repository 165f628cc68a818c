# shellcheck shell=bash
# A scan of the API alone, beside kubectl listing its nodes and pods.

row_api() {
    lab_up
    empty_the_cluster
    add_nodes 0 "$(size 200 50)"
    compare_api "$(size 200 50)"
    ! $IS_SMALL || return 0
    add_nodes 200 2000
    compare_api 2000
}

# Leaves the API server and etcd, so that nothing reacts to nodes that have no kubelet.
empty_the_cluster() {
    local namespace file
    on_every_host systemctl stop origin-node
    lab on master1 systemctl stop lab-static-pod-controllers
    for file in ca.crt admin.crt admin.key; do
        lab on master1 cat "/etc/origin/master/$file" >"$file"
    done
    {
        echo '["DELETE", "/api/v1/nodes", {}]'
        for namespace in kube-system openshift-node kube-proxy-and-dns; do
            echo "[\"DELETE\", \"/api/v1/namespaces/$namespace/pods\", {\"gracePeriodSeconds\": 0}]"
        done
    } | send_requests
}

# Sends each [METHOD, PATH, OBJECT] on stdin, several at a time. The server indents its answers to a
# client that calls itself curl, and that costs it far more than the request does.
send_requests() {
    jq -r '"next
        url = https://master1.example.com:8443\(.[1])
        request = \(.[0])
        json = \(.[2] | tojson | tojson)
        cacert = ca.crt
        cert = admin.crt
        key = admin.key
        user-agent = bench
        max-time = 30
        output = /dev/null
        fail"' >requests
    # A thousand requests to each curl, which holds its whole list in memory and wants no first `next`.
    in_bastion split --lines=11000 requests \
        --filter='tail -n +2 | curl --disable --no-progress-meter --fail-early --parallel --parallel-max 8 --config -'
}

# add_nodes FIRST LAST
add_nodes() {
    local hash stage
    say "filling the API up to $2 nodes"
    hash=$(lab on node1 md5sum /etc/origin/node/node-config.yaml)
    for stage in nodes pods statuses; do
        jq --null-input --compact-output --argjson first "$1" --argjson last "$2" --arg hash "${hash%% *}" \
            --arg stage "$stage" -f "$BENCH/inputs/objects.jq" | send_requests
    done
}

compare_api() {
    local nodes=$1 scan=api-$1 kubectl=kubectl-$1 speedup target=()
    for _ in $(runs 3); do
        measure "$scan" 1 "$OCP_FIX" scan --no-ssh --release 3.11 -o json
        expect_findings "{\"node-config-unsynced\": $((nodes / 50))}"
    done
    measure "$kubectl" 0 kubectl get nodes,pods --all-namespaces -o json
    expect_lines '"kind": "Node"' "$nodes"
    expect_lines '"phase": "Running"' $((nodes * 10))

    speedup=$(ratio "$kubectl" "$scan")
    ((nodes < 2000)) || target=('5× faster, under 150 MB' "$speedup >= 5 && $(megabytes "$scan") < 150")
    add_line "API, $nodes nodes, $((nodes * 10)) pods" "$(figures "$scan")" "\`kubectl get\`: $(figures "$kubectl")" \
        "$(calculate '%.1f× faster' "$speedup")" "${target[@]}"
}
