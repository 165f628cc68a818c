# shellcheck shell=bash
# shellcheck disable=SC2034 # the other files read these
# Paths, names and helpers that every part of the lab uses.

readonly CACHE=${OCP_FIX_LAB_CACHE:-/var/cache/ocp-fix-lab}
readonly PROGRAMS=$CACHE/k8s-1.9
# Labs of different names share nothing but the cache.
readonly LAB_NAME=${OCP_FIX_LAB_NAME:-lab}
readonly STATE=/var/lib/ocp-fix-$LAB_NAME
readonly WORK=$STATE/bastion/work
readonly DOMAIN=example.com
readonly SYSTEM_PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

die() {
    echo "lab: $*" >&2
    exit 1
}

require_root() {
    ((EUID == 0)) || die "must run as root"
}

require_lab() {
    require_root
    [[ -e $STATE/scenario ]] || die "no lab is up; start one with: lab up SCENARIO"
}

# wait_for DESCRIPTION COMMAND...
wait_for() {
    local description=$1 deadline=$((SECONDS + ${OCP_FIX_LAB_TIMEOUT:-120}))
    shift
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || die "timed out waiting for $description"
        sleep 0.25
    done
}

# alone COMMAND...: while no other lab runs such a command.
alone() (
    flock 9
    "$@"
) 9<"$LAB"

# put MODE PATH: writes stdin to a file, creating its folders.
put() {
    install -D -m "$1" /dev/stdin "$2"
}

# render TEMPLATE NAME=VALUE...: prints a template with each @NAME@ replaced.
render() {
    local text pair
    text=$(<"$LAB/templates/$1")
    shift
    for pair; do
        text=${text//"@${pair%%=*}@"/"${pair#*=}"}
    done
    printf '%s\n' "$text"
}

# contains WORD WORD...: is the first among the rest?
contains() {
    [[ " ${*:2} " == *" $1 "* ]]
}
