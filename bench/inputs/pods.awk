# Reads the healthy cluster as lines of PATH and JSON, and grows it to `nodes` nodes and `pods` pods.

function repeat(text, times, all) {
    while (times-- > 1) all = all text ","
    return all text
}

$1 == "/api/v1/nodes/worker-0" { worker = $0 }

$1 ~ /^\/api\/v1\/nodes\// { known++ }

{ print }

END {
    images = repeat("{\"names\":[\"registry.example.com/library/image:latest\"],\"sizeBytes\":312000000}", 50)
    sub(/"status":[{]/, "&\"allocatable\":{\"cpu\":\"64\",\"memory\":\"256Gi\"},\"images\":[" images "],", worker)
    for (i = known; i <= nodes; i++) {
        node = worker
        gsub("worker-0", "worker-" i, node)
        print node
    }
    env = repeat("{\"name\":\"SETTING\",\"value\":\"something that the application reads\"}", 20)
    conditions = repeat("{\"type\":\"Ready\",\"status\":\"True\",\"lastTransitionTime\":\"2024-04-01T09:00:00Z\"}", 5)
    for (i = 0; i < pods; i++) {
        namespace = "project-" int(i / 50)
        name = sprintf("application-7d9c6b5f48-%06d", i)
        printf "/api/v1/namespaces/%s/pods/%s {\"metadata\":{\"name\":\"%s\",\"namespace\":\"%s\",", namespace, name, name, namespace
        printf "\"labels\":{\"app\":\"application\",\"pod-template-hash\":\"7d9c6b5f48\"},"
        printf "\"ownerReferences\":[{\"apiVersion\":\"apps/v1\",\"kind\":\"ReplicaSet\",\"name\":\"application\",\"uid\":\"1\"}]},"
        printf "\"spec\":{\"nodeName\":\"worker-%d\",\"containers\":[{\"name\":\"main\",\"env\":[%s],", known + i % (nodes - known + 1), env
        printf "\"resources\":{\"requests\":{\"cpu\":\"100m\",\"memory\":\"256Mi\"}}}]},"
        print "\"status\":{\"phase\":\"Running\",\"conditions\":[" conditions "]}}"
    }
}
