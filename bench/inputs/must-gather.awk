# Writes the objects of a large must-gather under `root`: the lab's healthy cluster, which is the
# input, and then this `share` of the bulk of a real one. Prints the path that each pod's log is to have.

function write(path, text, folder) {
    folder = path = root "/" path ".yaml"
    sub("/[^/]*$", "", folder)
    if (!made[folder]++) system("mkdir -p " folder)
    printf "%s", text >path
    close(path)
}

function repeat(text, times, all) {
    while (times-- > 0) all = all text
    return all
}

function field(text, name) {
    if (!match(text, name ": [^,}\n]*")) return ""
    return substr(text, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
}

function named(name) {
    return "metadata:\n  name: " name "\n"
}

BEGIN {
    RS = "---\n"
    CLUSTER = "cluster-scoped-resources/"
}

NR > 1 {
    group = field($0, "apiVersion")
    if (!sub("/.*", "", group)) group = "core"
    kind = tolower(field($0, "kind"))
    name = field($0, "name")
    scope = field($0, "namespace") ? "namespaces/" field($0, "namespace") "/" : CLUSTER
    if (kind == "configmap") write(scope "core/configmaps", "items: [{metadata: {name: " name "}}]\n")
    else write(scope group "/" kind "s/" name, $0)
    if (kind == "node" && name == "worker-0") worker = $0
}

END {
    images = "  images:\n" repeat("  - names:\n    - quay.io/release@sha256:" repeat("0a", 32) "\n    sizeBytes: 512345678\n", 50)
    for (i = 2; i < 117 * share; i++) {
        node = worker
        gsub("worker-0", "worker-" i, node)
        write(CLUSTER "core/nodes/worker-" i, node images)
    }
    for (i = 0; i < 100; i++)
        write(CLUSTER "apiregistration.k8s.io/apiservices/v1.group" i, named("v1.group" i))

    files = "spec:\n  files:\n" repeat("  - contents: data:," repeat("a%20line%0A", 400) "\n", 60)
    for (i = 0; i < 60 * share; i++)
        write(CLUSTER "machineconfiguration.openshift.io/machineconfigs/old-" i, named("old-" i) files)

    user = "      - username: system:kube-controller-manager\n        userAgent: controller/v1\n" \
        "        requestCount: 8\n        byVerb:\n        - verb: watch\n          requestCount: 8\n"
    day = "  last24h:\n" repeat("  - byNode:\n" repeat("    - byUser:\n" repeat(user, 10), 3), 24)
    for (i = 0; i < 200 * share; i++)
        write(CLUSTER "apiserver.openshift.io/apirequestcounts/api" i,
            named("api" i) "status:\n" (i < 3 ? "  removedInRelease: \"1.29\"\n" : "") day)

    pod = "- metadata:\n    name: pod\n  spec:\n    env:\n" repeat("    - name: SETTING\n      value: something\n", 250)
    for (i = 0; i < 70 * share; i++) {
        namespace = "namespaces/openshift-" i "/"
        write(namespace "core/pods", "items:\n" repeat(pod, 15))
        write(namespace "policy/poddisruptionbudgets", "items: []\n")
        write(namespace "operators.coreos.com/clusterserviceversions/copy", named("copy") files)
        for (j = 0; j < 15; j++) print root "/" namespace "pods/pod-" j "/main/main/logs/current.log"
    }
}
