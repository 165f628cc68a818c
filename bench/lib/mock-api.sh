# shellcheck shell=bash
# A stand-in for the API of OpenShift 4, for sizes and delays that the lab cannot have.

MOCK_API_PID=''

# healthy_objects: the OpenShift 4 lab's cluster, as lines of PATH and JSON.
healthy_objects() {
    yq --raw-output 'select(. != null) | (if .apiVersion == "v1" then "/api/" else "/apis/" end) + .apiVersion
        + (.metadata.namespace | if . then "/namespaces/" + . else "" end)
        + "/\(.kind | ascii_downcase)s/\(.metadata.name) \(tojson)"' "$CHECKOUT/tests/lab/four/healthy.yaml"
}

# start_mock_api MILLISECONDS CONTEXTS <OBJECTS: writes `kubeconfig`, with the contexts c1, c2 and so on.
start_mock_api() {
    local server
    [[ -e mock-api ]] || rustc -O --edition 2024 -o mock-api "$CHECKOUT/tests/common/mock_api.rs"
    stop_mock_api
    [[ -p url ]] || mkfifo url
    ./mock-api "$1" <&0 >url &
    MOCK_API_PID=$!
    read -r server <url
    jq --null-input --arg server "$server" --argjson count "$2" '[range($count) | "c\(. + 1)"] | {
        "current-context": "c1",
        clusters: map({name: ., cluster: {$server}}),
        contexts: map({name: ., context: {cluster: ., user: .}}),
        users: map({name: ., user: {token: "bench"}})
    }' >kubeconfig
}

stop_mock_api() {
    [[ -z $MOCK_API_PID ]] || kill "$MOCK_API_PID"
    MOCK_API_PID=''
}
