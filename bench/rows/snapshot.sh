# shellcheck shell=bash
# A scan of a snapshot, beside the same at a tenth of the size.

row_snapshot() {
    $IS_SMALL || compare_snapshots 100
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
    local period=$1 few many small large hosts time memory
    few=$(size 200 10) many=$(size 2000 20)
    small=snapshot-$few-$1 large=snapshot-$many-$1
    for hosts in "$few" "$many"; do
        large_snapshot "$hosts" "$period" >"$hosts.json"
    done
    for _ in $(runs 5); do
        for hosts in "$few" "$many"; do
            measure "snapshot-$hosts-$period" 1 "$OCP_FIX" scan --from "$hosts.json" -o json
            expect_findings "$(findings_in_snapshot "$hosts" "$period")"
        done
    done

    time=$(ratio "$large" "$small")
    memory=$(calculate %f "$(megabytes "$large") / $(megabytes "$small")")
    add_line "Snapshot, $many hosts, $((300 / period))% faulty" "$(figures "$large")" "$few hosts: $(figures "$small")" \
        "$(calculate '%.1f× the time' "$time"), $(calculate '%.1f× the memory' "$memory")" \
        'under 2 s, at most 12×' "$(seconds "$large") < 2 && $time <= 12 && $memory <= 12"
}

# The HTML report, with its plans, where every node is faulty.
row_html() {
    local few many hosts time
    few=$(size 500 10) many=$(size 5000 80)
    for hosts in "$few" "$many"; do
        large_snapshot $((hosts + 2)) 3 >"$hosts.json"
    done
    for _ in $(runs 3); do
        for hosts in "$few" "$many"; do
            measure "html-$hosts" 1 "$OCP_FIX" scan --from "$hosts.json" -o html
            grep -q "$(printf 'node%04d' $((hosts - 1)))" out || die "the report lacks the last host"
        done
    done
    time=$(ratio "html-$many" "html-$few")
    add_line "HTML, $many faulty hosts" "$(figures "html-$many")" "$few hosts: $(figures "html-$few")" \
        "$(calculate '%.1f× the time' "$time")" 'at most 12×' "$time <= 12"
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
