# shellcheck shell=bash
# A stand-in for `oc adm must-gather`, with the layout of `oc adm inspect`.

readonly ONE_FILE_EACH=(nodes csr apiservices apirequestcounts cluster{versions,operators,serviceversions}
    machineconfig{s,pools} {mutating,validating}webhookconfigurations)
readonly ONE_LIST_A_NAMESPACE=(core/configmaps core/pods core/services core/endpoints policy/poddisruptionbudgets)

must_gather() {
    local root=$1/quay-io-openshift-release-dev-ocp-v4-0-art-dev-sha256-0123abcd namespace list
    mkdir -p "$root"
    date '+%F %T.%N %z %Z m=+0.1' | tee "$1/timestamp" >"$root/timestamp"
    kube get "$(IFS=,; echo "${ONE_FILE_EACH[*]}")" --all-namespaces -o yaml | split_list "$root"
    for namespace in $(kube get namespaces -o 'jsonpath={.items[*].metadata.name}'); do
        for list in "${ONE_LIST_A_NAMESPACE[@]}"; do
            kube get "${list#*/}" -n "$namespace" -o yaml 2>/dev/null |
                put 0644 "$root/namespaces/$namespace/$list.yaml"
        done
    done
}

# split_list ROOT: writes each item of the list on stdin to a file of its own.
split_list() {
    awk -v root="$1" '
        function write(folder) {
            if (item == "") return
            folder = root (namespace ? "/namespaces/" namespace : "/cluster-scoped-resources")
            folder = folder "/" group "/" kind "s"
            system("mkdir -p \"" folder "\"")
            printf "---\n%s", item >(folder "/" name ".yaml")
            close(folder "/" name ".yaml")
            item = namespace = ""
        }
        /^[^ ]/ { write() }
        /^- apiVersion: / { item = "apiVersion: " $3 "\n"; group = sub("/.*", "", $3) ? $3 : "core"; next }
        item == "" { next }
        { item = item substr($0, 3) "\n" }
        /^  [^ ]/ { section = $1 }
        /^  kind: / { kind = tolower($2) }
        section == "metadata:" && /^    name: / { name = $2 }
        section == "metadata:" && /^    namespace: / { namespace = $2 }
    '
}
