# shellcheck shell=bash
# What must hold however many hosts there are, and however many are down.

row_unreachable() {
    local node hosts slowdown
    lab_up
    share_containers
    for node in node1 node2; do
        lab on "$node" nft 'add table inet bench
            add chain inet bench input { type filter hook input priority 0; }
            add rule inet bench input tcp dport 22 drop'
    done
    for hosts in 5 50; do
        # The master stays up.
        shared_inventory $((hosts + 1)) >inventory.ini
        measure "unreachable-$hosts" 3 "$OCP_FIX" scan -i inventory.ini --connect-timeout 5 -o json
        expect '[.not_checked[] | select(.reason | contains("timed out")).subject] | unique | length' "$hosts"
    done
    slowdown=$(ratio unreachable-50 unreachable-5)
    add_line '50 unreachable hosts, 5 s timeout' "$(figures unreachable-50)" "5 hosts: $(figures unreachable-5)" \
        "$(calculate '%.2f× the time' "$slowdown")" 'under 2×' "$slowdown < 2"
}

row_descriptors() {
    lab_up
    share_containers
    # The default key exchange would take most of the time, and changes nothing here.
    printf 'Host *\n    KexAlgorithms curve25519-sha256\n' | lab bastion tee -a /root/.ssh/config >/dev/null
    shared_inventory 2000 >inventory.ini
    measure descriptors 0 prlimit --nofile=1024 "$OCP_FIX" scan -i inventory.ini -o json
    expect .sources.hosts '{read: "2000 of 2000 read"}'
    expect_findings '{}'
    add_line "SSH, 2000 hosts, \`ulimit -n 1024\`" "$(figures descriptors)" '' \
        "$(jq -r .sources.hosts.read out)" 'all read' 1
}
