# shellcheck shell=bash
# The tools, the binary and the scratch folder that every row uses.

declare -rA PACKAGE_OF=([/usr/bin/time]=time [jq]=jq [yq]=yq [mawk]=mawk [rg]=ripgrep [ansible]=ansible-core)

say() {
    echo "bench: $*" >&2
}

die() {
    say "$@"
    exit 1
}

set_up() {
    install_tools
    if [[ -z ${OCP_FIX:-} ]]; then
        (cd "$CHECKOUT" && cargo build --release --locked)
        OCP_FIX=$(cd "$CHECKOUT" && readlink -f "${CARGO_TARGET_DIR:-target}/release/ocp-fix")
    fi
    OCP_FIX=$(readlink -e "$OCP_FIX") || die "OCP_FIX names no file"
    SCRATCH=$(mktemp -d)
    trap 'stop_mock_api; lab_down; rm -rf "$SCRATCH"' EXIT
    cd "$SCRATCH" || exit
}

install_tools() {
    local tool missing=()
    for tool in "${!PACKAGE_OF[@]}"; do
        command -v "$tool" >/dev/null || missing+=("${PACKAGE_OF[$tool]}")
    done
    ((${#missing[@]})) || return 0
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}
