# shellcheck shell=bash
# shellcheck disable=SC2034 # the other files read these
# The words that scenario files are written in, and what follows from them.

MASTERS=()
NODES=() # masters included
ETCD_HOSTS=(master1)
ETCD_SCHEME=http
declare -A INSTALLED_NAME=() NODE_STATE=() NODE_GROUP=()

# cluster RELEASE origin|atomic-openshift
cluster() {
    RELEASE=$1
    SERVICE_TYPE=$2
}

# master NAME
master() {
    MASTERS+=("${1%%.*}")
    node "$1"
    NODE_GROUP[${1%%.*}]=master-infra
}

# node NAME [ready|not-ready|never-registered], with NAME in the installer's letter case.
node() {
    local host=${1%%.*}
    host=${host,,}
    NODES+=("$host")
    INSTALLED_NAME[$host]=$1
    NODE_STATE[$host]=${2:-ready}
    NODE_GROUP[$host]=compute
}

dedicated_etcd() {
    ETCD_HOSTS=("${1%%.*}")
}

# etcd_with_tls NAME...: the members, with the installer's CA and certificates.
etcd_with_tls() {
    ETCD_HOSTS=("${@%%.*}")
    ETCD_SCHEME=https
}

# The kubelets have a bootstrap.kubeconfig, and ask for a certificate when theirs has expired.
kubelets_bootstrap() {
    KUBELETS_BOOTSTRAP=yes
}

# A scenario may redefine these.
before_boot() { :; }
after_start() { :; }
node_has_calico_label() { true; }
node_can_sync() { true; }

list_scenarios() {
    basename -s .sh "$LAB"/scenarios/*.sh | LC_ALL=C sort
}

load_scenario() {
    [[ $1 != */* && -f $LAB/scenarios/$1.sh ]] || die "no scenario named '$1'; see: lab list"
    # shellcheck source=/dev/null
    source "$LAB/scenarios/$1.sh"

    HOSTS=("${NODES[@]}")
    local host
    for host in "${ETCD_HOSTS[@]}"; do
        contains "$host" "${HOSTS[@]}" || HOSTS+=("$host")
    done
    API_HOST=master1
    if has_load_balancer; then
        API_HOST=api
        HOSTS+=(api)
    fi
    API_URL=https://$API_HOST.$DOMAIN:8443
}

has_load_balancer() {
    ((${#MASTERS[@]} > 1))
}

# From 3.10 the control plane runs as static pods, and nodes get their config from ConfigMaps.
is_bootstrapped() {
    ((${RELEASE#3.} >= 10))
}

installed_name() {
    echo "${INSTALLED_NAME[$1]:-$1.$DOMAIN}"
}
