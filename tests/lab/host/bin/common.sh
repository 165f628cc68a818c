# shellcheck shell=bash
# Shared by the launchers and stand-ins on a host.

set -euo pipefail
shopt -s inherit_errexit
PATH=/opt/lab/tools:/opt/k8s/bin:$PATH
# shellcheck source=/dev/null
source /opt/lab/release

# load_config FILE KIND: parses the file for `setting`, and enters its folder as its paths are relative.
load_config() {
    cd "${1%/*}" || return
    CONFIG=$(yq -ce "select(.kind == \"$2\")" "$1") && return
    echo "could not load config file \"$1\": not a valid $2" >&2
    return 1
}

# setting JQ_FILTER: fails if the value is missing.
setting() {
    jq -re "$1" <<<"$CONFIG" && return
    echo "invalid config: $1 is required" >&2
    return 1
}

# api PATH CURL_OPTION...
api() {
    curl --silent --fail --max-time 5 --cacert /etc/origin/node/client-ca.crt --cert /opt/lab/client.pem \
        "${@:2}" "$API_URL$1"
}

# merge PATH PATCH
merge() {
    api "$1" -X PATCH -H 'Content-Type: application/merge-patch+json' --data "$2" >/dev/null
}
