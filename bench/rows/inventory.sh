# shellcheck shell=bash
# An offline scan of an inventory, beside Ansible listing it.

row_inventory() {
    compare_inventory 200
    $IS_SMALL || compare_inventory 2000
}

# large_inventory HOSTS PERIOD
large_inventory() {
    mawk -v hosts="$1" -v period="$2" -f "$BENCH/inputs/inventory.awk"
}

compare_inventory() {
    local hosts=$1 scan=inventory-$1 ansible=ansible-inventory-$1 faulty=$(($1 / 100)) speedup target=()
    large_inventory "$hosts" 100 >inventory.ini
    for _ in $(runs 3); do
        measure "$scan" 1 "$OCP_FIX" scan -i inventory.ini --offline -o json
        expect_findings "{\"etcd-host-in-nodes\": 1, \"crio-node-group-mismatch\": $faulty, \"uppercase-hostname\": $faulty}"
        measure "$ansible" 0 ansible-inventory -i inventory.ini --list
        expect '._meta.hostvars | length' "$hosts"
    done

    speedup=$(ratio "$ansible" "$scan")
    ((hosts < 2000)) || target=('50× faster' "$speedup >= 50")
    add_line "Inventory, $hosts hosts" "$(figures "$scan")" "\`ansible-inventory\`: $(figures "$ansible")" \
        "$(calculate '%.0f× faster' "$speedup")" "${target[@]}"
}

# A whole `apply` that lower-cases many hosts, beside one that lower-cases one.
row_edits() {
    local hosts edits many time
    hosts=$(size 2000 100) many=$(size 500 25)
    for _ in $(runs 5); do
        for edits in 1 "$many"; do
            large_inventory $((hosts + 2)) $((hosts / edits)) >inventory.ini
            measure "edits-$edits" 0 "$OCP_FIX" apply -i inventory.ini --offline --yes --only uppercase-hostname --state-dir state -o json
            expect '[.fixes[] | .outcome, (.subjects | length)]' "[\"fixed\", $edits]"
            ! grep -q ^NODE inventory.ini || die "a host was not renamed"
        done
    done
    time=$(ratio "edits-$many" edits-1)
    add_line "$many edits, $hosts hosts" "$(figures "edits-$many")" "1 edit: $(figures edits-1)" \
        "$(calculate '%.2f× the time' "$time")" 'under 3×' "$time < 3"
}
