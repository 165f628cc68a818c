# shellcheck shell=bash
# A scan of a snapshot, beside the same at a tenth of the size.

row_snapshot() {
    compare_snapshots 100
    compare_snapshots 4
}

# large_snapshot HOSTS PERIOD
large_snapshot() {
    large_inventory "$1" "$2" >inventory.ini
    "$OCP_FIX" collect -i inventory.ini --offline --file listed.json &>/dev/null
    jq --argjson hosts "$1" --argjson period "$2" --slurpfile listed listed.json \
        -f "$BENCH/inputs/snapshot.jq" "$CHECKOUT/demo/snapshot.json"
}

# compare_snapshots PERIOD: three nodes in every PERIOD are faulty.
compare_snapshots() {
    local period=$1 small=snapshot-200-$1 large=snapshot-2000-$1 hosts time memory
    for hosts in 200 2000; do
        large_snapshot "$hosts" "$period" >"$hosts.json"
    done
    for _ in 1 2 3 4 5; do
        for hosts in 200 2000; do
            measure "snapshot-$hosts-$period" 1 "$OCP_FIX" scan --from "$hosts.json" -o json
            expect_findings "$(findings_in_snapshot "$hosts" "$period")"
        done
    done

    time=$(ratio "$large" "$small")
    memory=$(calculate %f "$(megabytes "$large") / $(megabytes "$small")")
    add_line "Snapshot, 2000 hosts, $((300 / period))% faulty" "$(figures "$large")" "200 hosts: $(figures "$small")" \
        "$(calculate '%.1f× the time' "$time"), $(calculate '%.1f× the memory' "$memory")" \
        'under 2 s, at most 12×' "$(seconds "$large") < 2 && $time <= 12 && $memory <= 12"
}

# findings_in_snapshot HOSTS PERIOD
findings_in_snapshot() {
    jq --null-input --argjson hosts "$1" --argjson period "$2" '
        def nodes($kind): [range($kind; $hosts - 2; $period)] | length;
        {
            "etcd-host-in-nodes": 1,
            "calico-ds-ready-missing": nodes(0),
            "crio-node-group-mismatch": nodes(1),
            "node-config-unsynced": nodes(1),
            "node-not-ready": nodes(2),
            "uppercase-hostname": nodes(2),
            "uppercase-node-cn": nodes(2)
        }'
}
