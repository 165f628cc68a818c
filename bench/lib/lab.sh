# shellcheck shell=bash
# The lab, for the rows that need hosts or an API server.

# The descriptor that keeps other runs off the lab, while this run has it.
LAB_LOCK=

lab() {
    OCP_FIX_LAB_NAME=bench "$CHECKOUT/tests/lab/lab" "$@"
}

lab_up() {
    say "starting the lab"
    lab install >&2
    local lock
    exec {lock}>/run/lock/ocp-fix-bench
    flock --nonblock "$lock" || die "another bench/run has the lab; wait until it ends"
    LAB_LOCK=$lock
    # A killed run leaves its lab behind.
    lab down
    lab up healthy-3.11 >&2
    # These stand-ins poll, and would take processor time from whatever is measured.
    lab on master1 systemctl stop lab-project-selector
    on_every_host systemctl stop lab-sync
}

lab_down() {
    [[ -n $LAB_LOCK ]] || return 0
    lab down
    exec {LAB_LOCK}>&-
    LAB_LOCK=
}

on_every_host() {
    local host
    for host in master1 node1 node2; do
        lab on "$host" "$@"
    done
}

# in_bastion COMMAND...: in the scratch folder.
in_bastion() {
    lab bastion env --chdir="$SCRATCH" "$@"
}

# Lets node1 and node2 answer to any number of names, as if each were a host of its own.
share_containers() {
    # sshd would turn away all but ten logins at a time.
    on_every_host sh -c 'echo "MaxStartups 200" >/etc/ssh/sshd_config.d/bench.conf && systemctl restart ssh'
    lab bastion tee /root/.ssh/config >/dev/null <<'END'
Host node1-*
    HostName node1.example.com
Host node2-*
    HostName node2.example.com
END
}

# shared_inventory HOSTS: the lab's three hosts, and other names of its nodes for the rest.
shared_inventory() {
    local number
    cat "$(lab dir)/hosts"
    for ((number = 4; number <= $1; number++)); do
        echo "node$((number % 2 + 1))-$number.example.com openshift_node_group_name=node-config-compute"
    done
}
