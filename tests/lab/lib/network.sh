# shellcheck shell=bash
# A network namespace a host, joined by a bridge in the bastion's. None has a route out.

readonly NAMESPACE_PREFIX=ocp-$LAB_NAME-
readonly OWNS_NETNS_FOLDER=/run/ocp-fix-lab-owns-netns
readonly KNOWN_HOSTS=(bastion api master1 master2 master3 node1 node2 node3 etcd1)

address_of() {
    case $1 in
        bastion) echo 192.0.2.1 ;;
        api) echo 192.0.2.2 ;;
        master?) echo "192.0.2.1${1#master}" ;;
        node?) echo "192.0.2.2${1#node}" ;;
        etcd?) echo "192.0.2.3${1#etcd}" ;;
    esac
}

namespace_path() {
    echo "/run/netns/$NAMESPACE_PREFIX$1"
}

hosts_file() {
    local host
    echo "127.0.0.1 localhost"
    for host in "${KNOWN_HOSTS[@]}"; do
        echo "$(address_of "$host") $host.$DOMAIN $host"
    done
}

create_network() {
    # iproute2 makes this folder a mount point and never takes that back.
    mountpoint -q /run/netns || touch "$OWNS_NETNS_FOLDER"
    ip netns add "${NAMESPACE_PREFIX}bastion"
    ip -n "${NAMESPACE_PREFIX}bastion" -batch - <<END
link set lo up
link add bridge0 address 02:00:00:00:00:01 type bridge
address add $(address_of bastion)/24 dev bridge0
link set bridge0 up
END
    local host
    for host in "${HOSTS[@]}"; do
        connect_host "$host"
    done
}

connect_host() {
    local namespace=$NAMESPACE_PREFIX$1
    ip netns add "$namespace"
    ip -n "${NAMESPACE_PREFIX}bastion" -batch - <<END
link add name $1 type veth peer name eth0 netns $namespace
link set dev $1 master bridge0 up
END
    ip -n "$namespace" -batch - <<END
link set lo up
address add $(address_of "$1")/24 dev eth0
link set eth0 up
END
}

remove_network() {
    local host
    for host in "${KNOWN_HOSTS[@]}"; do
        [[ ! -e $(namespace_path "$host") ]] || ip netns delete "$NAMESPACE_PREFIX$host"
    done
    if [[ -e $OWNS_NETNS_FOLDER && -d /run/netns && -z $(ls -A /run/netns) ]]; then
        ! mountpoint -q /run/netns || umount /run/netns
        rmdir /run/netns
        rm "$OWNS_NETNS_FOLDER"
    fi
}
