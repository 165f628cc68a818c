# shellcheck shell=bash
# What must hold however many hosts there are, and however many are down.

row_unreachable() {
    local node hosts many slowdown
    many=$(size 50 6)
    lab_up
    share_containers
    for node in node1 node2; do
        lab on "$node" nft 'add table inet bench
            add chain inet bench input { type filter hook input priority 0; }
            add rule inet bench input tcp dport 22 drop'
    done
    for hosts in 5 "$many"; do
        # The master stays up.
        shared_inventory $((hosts + 1)) >inventory.ini
        measure "unreachable-$hosts" 3 "$OCP_FIX" scan -i inventory.ini --connect-timeout "$(size 5 1)" -o json
        expect '[.not_checked[] | select(.reason | contains("timed out")).subject] | unique | length' "$hosts"
    done
    slowdown=$(ratio "unreachable-$many" unreachable-5)
    add_line "$many unreachable hosts, 5 s timeout" "$(figures "unreachable-$many")" "5 hosts: $(figures unreachable-5)" \
        "$(calculate '%.2f× the time' "$slowdown")" 'under 2×' "$slowdown < 2"
}

row_descriptors() {
    local hosts
    hosts=$(size 2000 6)
    lab_up
    share_containers
    # The default key exchange would take most of the time, and changes nothing here.
    printf 'Host *\n    KexAlgorithms curve25519-sha256\n' | lab bastion tee -a /root/.ssh/config >/dev/null
    shared_inventory "$hosts" >inventory.ini
    measure descriptors 0 prlimit --nofile=1024 "$OCP_FIX" scan -i inventory.ini -o json
    expect .sources.hosts "{read: \"$hosts of $hosts read\"}"
    expect_findings '{}'
    add_line "SSH, $hosts hosts, \`ulimit -n 1024\`" "$(figures descriptors)" '' \
        "$(jq -r .sources.hosts.read out)" 'all read' 1
}
