# shellcheck shell=bash
# Fetches what the lab needs and keeps it in the cache.

readonly MACHINE_PACKAGES=(systemd-container debootstrap iproute2 nftables openssh-client openssl curl jq procps)
readonly IMAGE_PACKAGES=systemd,dbus,openssh-server,iproute2,sudo,openssl,procps,nftables,iptables,haproxy,curl,jq,yq
# Raise the number with any change to the image, so that caches are rebuilt.
readonly IMAGE=$CACHE/image-2

check_usable() {
    require_root
    command -v apt-get >/dev/null || die "needs a Debian machine: apt-get is missing"
    [[ -x $PROGRAMS/bin/hyperkube ]] || command -v micromamba >/dev/null ||
        die "needs micromamba on PATH to install Kubernetes and etcd"
    [[ -e /sys/fs/cgroup/systemd/cgroup.procs ]] ||
        die "needs version 1 control groups, the only kind that Kubernetes 1.9 knows"
    unshare --mount --net true 2>/dev/null || die "may not create namespaces here"
}

require_installed() {
    [[ -d $IMAGE && -x $PROGRAMS/bin/hyperkube ]] || die "not installed; run: lab install"
}

install_lab() {
    check_usable
    mkdir -p "$CACHE"
    local lock
    exec {lock}>"$CACHE/install.lock"
    flock "$lock"
    install_machine_packages
    install_programs
    install_programs_4
    install_sos
    [[ -d $IMAGE ]] || build_image
}

install_machine_packages() {
    local package missing=()
    for package in "${MACHINE_PACKAGES[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_programs() {
    [[ -x $PROGRAMS/bin/hyperkube && -x $PROGRAMS/bin/etcd ]] ||
        micromamba create -q -y -p "$PROGRAMS" -c conda-forge kubernetes=1.9.8 etcd=3.2.21
}

# Prints the suite and the mirror that this machine installs from.
package_source() {
    local suite
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(CODENAME) $(REPO_URI)' | awk -v suite="$suite" '$1 == suite && !seen++'
}

build_image() {
    local partial=$IMAGE.partial suite mirror
    [[ -n $(package_source) ]] || apt-get update -qq
    read -r suite mirror < <(package_source) || die "apt knows no mirror for this release"
    echo "lab: building the host image" >&2
    rm -rf --one-file-system "$partial"
    # In its own mount namespace, an interrupted build leaves no mount behind.
    unshare --mount debootstrap --variant=minbase --include="$IMAGE_PACKAGES" "$suite" "$partial" "$mirror" \
        >"$CACHE/image.log" 2>&1 || die "debootstrap failed; see $CACHE/image.log"
    customise_image "$partial"
    mv "$partial" "$IMAGE"
}

customise_image() {
    local root=$1 user tool
    for user in cloud guest; do
        chroot "$root" useradd --create-home --shell /bin/bash "$user"
    done
    printf '%s\n' 'cloud ALL=(ALL) NOPASSWD: ALL' 'guest ALL=(ALL) ALL' | put 0440 "$root/etc/sudoers.d/lab"

    # RHEL 7's kind.
    chroot "$root" update-alternatives --quiet --set iptables /usr/sbin/iptables-legacy

    # Only the stand-ins may find these: ocp-fix has to manage without them.
    mkdir -p "$root/opt/lab/tools" "$root/opt/k8s"
    for tool in curl jq yq; do
        mv "$root/usr/bin/$tool" "$root/opt/lab/tools/"
    done

    rm -f "$root"/etc/ssh/ssh_host_* "$root"/var/cache/apt/archives/*.deb \
        "$root"/etc/systemd/system/timers.target.wants/* \
        "$root"/etc/systemd/system/multi-user.target.wants/{haproxy,e2scrub_reap}.service
    : >"$root/etc/resolv.conf"
    systemctl --quiet --root="$root" mask console-getty.service systemd-logind.service
}
