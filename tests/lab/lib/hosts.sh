# shellcheck shell=bash
# A host is an overlay on the image, booted with systemd-nspawn.

root_of() {
    echo "$STATE/hosts/$1/root"
}

create_host() {
    local host=$1 folder=$STATE/hosts/$1 root
    root=$(root_of "$host")
    mkdir -p "$folder"/{changes,scratch,root}
    mount -t overlay ocp-fix-lab -o "lowerdir=$IMAGE,upperdir=$folder/changes,workdir=$folder/scratch" "$root"

    installed_name "$host" >"$root/etc/hostname"
    hosts_file >"$root/etc/hosts"
    systemd-id128 new >"$root/etc/machine-id"
    install -D -t "$root/opt/lab/bin" "$LAB"/host/bin/*
    printf 'RELEASE=%s\nSERVICE_TYPE=%s\n' "$RELEASE" "$SERVICE_TYPE" >"$root/opt/lab/release"
    set_up_ssh "$host"
}

set_up_ssh() {
    local host=$1 root home
    root=$(root_of "$host")
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$root/etc/ssh/ssh_host_ed25519_key"
    echo 'HostKey /etc/ssh/ssh_host_ed25519_key' >"$root/etc/ssh/sshd_config.d/lab.conf"
    echo "$host.$DOMAIN,$host,$(address_of "$host") $(<"$root/etc/ssh/ssh_host_ed25519_key.pub")" \
        >>"$BASTION_HOME/.ssh/known_hosts"
    for home in "$root"/{root,home/cloud,home/guest}; do
        put 0600 "$home/.ssh/authorized_keys" <"$BASTION_HOME/.ssh/id_ed25519.pub"
        chown -R --reference="$home" "$home/.ssh"
    done
}

# install_unit HOST UNIT TEMPLATE NAME=VALUE...
install_unit() {
    render "units/$3.service" SERVICE_TYPE="$SERVICE_TYPE" "${@:4}" |
        put 0644 "$(root_of "$1")/usr/lib/systemd/system/$2.service"
}

boot_host() {
    # A private /run keeps nspawn's own files off the machine. iptables needs the capability.
    start_daemon "$1" nsenter --net="$(namespace_path "$1")" unshare --mount \
        sh -c 'mount -t tmpfs tmpfs /run && exec "$@"' - \
        env SYSTEMD_NSPAWN_LOCK=0 systemd-nspawn --boot --directory="$(root_of "$1")" --machine="$1" \
        --register=no --keep-unit --resolv-conf=off --timezone=off --link-journal=no --console=passive \
        --network-namespace-path=/proc/self/ns/net --capability=CAP_NET_ADMIN --bind-ro="$PROGRAMS:/opt/k8s"
}

# Prints the process id of a host's systemd.
init_of() {
    local pid
    read -r pid 2>/dev/null <"${CGROUPS[0]}/$1/payload/init.scope/cgroup.procs" && echo "$pid"
}

enter_host() {
    require_lab
    local host=${1%%.*} pid
    pid=$(init_of "${host,,}") || die "no host named '$1' is running"
    exec nsenter --target "$pid" --mount --uts --ipc --net --pid --cgroup --root --wd \
        env -i PATH="$SYSTEM_PATH" HOME=/root TERM="${TERM:-dumb}" "${@:2}"
}

on_host() (
    enter_host "$@" </dev/null
)

wait_for_boot() {
    wait_for "$1 to boot (see $STATE/$1.log)" on_host "$1" systemctl is-active multi-user.target
}

# start_units HOST UNIT...
start_units() {
    on_host "$1" systemctl --quiet enable --no-reload --now --no-block "${@:2}"
}
