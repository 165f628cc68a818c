# shellcheck shell=bash
# Debian's sos, unchanged, on a host that tells it that it is RHEL 7.

readonly SOS=$CACHE/sos

install_sos() {
    [[ ! -d $SOS ]] || return 0
    local package
    [[ -n $(package_source) ]] || apt-get update -qq
    rm -rf "$SOS.partial"
    mkdir "$SOS.partial"
    (cd "$SOS.partial" && apt-get download -qq -o APT::Sandbox::User=root sosreport python3-{pexpect,ptyprocess})
    for package in "$SOS.partial"/*.deb; do
        dpkg-deb --extract "$package" "$SOS.partial"
    done
    mv "$SOS.partial" "$SOS"
}

make_sosreport() {
    local root
    root=$(root_of "$1")
    [[ -d $SOS ]] || die "sos is not installed; run: lab install"
    [[ -d $root/opt/sos ]] || cp -a "$SOS" "$root/opt/sos"
    install -t "$root/usr/bin" "$LAB"/host/{oc,rpm}
    on_host "$1" /opt/lab/bin/run-sos >>"$STATE/sos.log" 2>&1 || die "sos failed; see $STATE/sos.log"
    rm "$root"/usr/bin/{oc,rpm}
    mkdir -p "$WORK/sos"
    rm -f "$WORK/sos/sosreport-$1"-*
    mv "$root/var/tmp"/sosreport-*.tar.?z "$WORK/sos/"
}
