# shellcheck shell=bash
# The bastion: the machine's own files, with the lab's network, /etc/hosts and home folder.

readonly BASTION=$STATE/bastion
readonly BASTION_HOME=$BASTION/home

create_bastion() {
    mkdir -p "$WORK" "$BASTION"/{bin,state}
    install -d -m 0700 "$BASTION_HOME" "$BASTION_HOME/.ssh"
    ssh-keygen -q -t ed25519 -N '' -C bastion -f "$BASTION_HOME/.ssh/id_ed25519"
    hosts_file >"$BASTION/hosts"
    ln -s "$PROGRAMS/bin/hyperkube" "$BASTION/bin/kubectl"
    inventory >"$WORK/hosts"
    cp -p "$ADMIN.kubeconfig" "$WORK/"
}

enter_bastion() {
    require_lab
    local checkout=${LAB%/tests/lab} path=$BASTION/bin:$PATH
    if (($# == 0)); then
        path=$checkout/target/release:$checkout/target/debug:$path
        set -- env PS1='bastion:\W\$ ' bash --norc -i
    fi
    join_cgroup bastion
    unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY SSH_AUTH_SOCK
    export HOME=/root PATH=$path KUBECONFIG=$WORK/admin.kubeconfig XDG_STATE_HOME=$BASTION/state
    # It plays a control host whose Ansible every release accepts.
    export OCP_FIX_ANSIBLE_VERSION=2.6.20
    cd "$WORK" || exit
    exec nsenter --net="$(namespace_path bastion)" unshare --mount \
        "$LAB/lib/bastion-mounts.sh" "$BASTION" "$checkout" "$CACHE" "${CARGO_TARGET_DIR:-}" -- "$@"
}
