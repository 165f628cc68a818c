# shellcheck shell=bash
# What OpenShift's operators would have written.

# request METHOD PATH BODY: prints the answer. The server refuses a field that the schema lacks.
request() {
    local type=json server
    [[ $1 != PATCH ]] || type=merge-patch+json
    server=$(awk '$1 == "server:" { print $2 }' "$DIR/admin.kubeconfig")
    env -i curl --silent --fail-with-body --cacert "$DIR/ca.crt" --cert "$DIR/admin.crt" --key "$DIR/admin.key" \
        --request "$1" --header "Content-Type: application/$type" --data-binary @- \
        "$server$2?fieldValidation=Strict" <<<"$3"
}

# Prints four lines for each object: its list's path, its name, whether it is to go, and itself.
readonly DESCRIBE='
    (if .apiVersion == "v1" then "/api/" else "/apis/" end) + .apiVersion
        + (.metadata.namespace | if . then "/namespaces/" + . else "" end) + "/" + (.kind | ascii_downcase) + "s",
    .metadata.name, .metadata.labels["lab/gone"] != null, tojson'

# The cluster version operator also says which change of the spec it has seen.
# shellcheck disable=SC2016 # jq expands this
readonly WITH_STATUS='
    . * {status: $change.status}
    | if .kind == "ClusterVersion" then .status.observedGeneration = .metadata.generation else . end'

# merge_object LIST NAME OBJECT: prints the last answer.
merge_object() {
    local answer
    answer=$(request PATCH "$1/$2" "$3") || {
        [[ $answer == *'"NotFound"'* ]] && answer=$(request POST "$1" "$3")
    } || { echo "$answer" && return 1; }
    [[ $3 != *'"status":{'* ]] || request PUT "$1/$2/status" "$(jq --argjson change "$3" "$WITH_STATUS" <<<"$answer")"
}

# merge FILE: maps are merged into what is there, and lists replace it. The label lab/gone deletes an object.
merge() {
    local objects list name is_gone object answer
    objects=$(kube create --dry-run=client --validate=false -o json -f "$1" | jq --raw-output "$DESCRIBE")
    while read -r list && read -r name && read -r is_gone && read -r object; do
        if "$is_gone"; then
            request DELETE "$list/$name" '{}' >/dev/null || true
            continue
        fi
        # A real controller may write the status at the same moment.
        until answer=$(merge_object "$list" "$name" "$object"); do
            [[ $answer == *'"Conflict"'* ]] || die "$1: $answer"
        done
    done <<<"$objects"
}

# merge_each FOLDER NAME...
merge_each() {
    local name
    for name in "${@:2}"; do
        [[ -e $LAB/four/$1/$name.yaml ]] || die "there is no $name among the $1; see: lab4 list"
        merge "$LAB/four/$1/$name.yaml"
    done
}
