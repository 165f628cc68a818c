# shellcheck shell=bash
# Scans of OpenShift 4 through the stand-in for its API: many clusters, and one with many pods.

row_fleet() {
    local clusters time scan=("$OCP_FIX" scan --kubeconfig kubeconfig --no-alerts -o json)
    clusters=$(size 100 3)
    start_mock_api "$(size 100 1)" "$clusters" < <(healthy_objects)
    for _ in $(runs 3); do
        measure one-cluster 0 "${scan[@]}" --context c1
        expect_findings '{}'
        measure fleet 0 "${scan[@]}" --contexts 'c*'
        expect '[.clusters[] | select(.verdict == "clean")] | length' "$clusters"
    done
    stop_mock_api
    time=$(ratio fleet one-cluster)
    add_line "Fleet, $clusters clusters, 100 ms of latency" "$(figures fleet)" "1 cluster: $(figures one-cluster)" \
        "$(calculate '%.2f× the time' "$time")" 'at most 3×' "$time <= 3"
}

row_pods() {
    local nodes pods time few many
    nodes=$(size 2000 10) few=$(size 20000 20) many=$(size 150000 600)
    for pods in "$few" "$many"; do
        start_mock_api 0 1 < <(healthy_objects | mawk -v nodes="$nodes" -v pods="$pods" -f "$BENCH/inputs/pods.awk")
        for _ in $(runs 3); do
            measure "pods-$pods" 0 "$OCP_FIX" scan --kubeconfig kubeconfig --no-alerts --upgrade-to 4.16 -v -o json
            expect_findings '{}'
            (($(grep -c 'GET /api/v1/pods?' err) == (pods + 499) / 500)) || die "not every page of pods was read"
        done
    done
    stop_mock_api
    time=$(ratio "pods-$many" "pods-$few")
    add_line "Verdict, $nodes nodes, $many pods" "$(figures "pods-$many")" "$few pods: $(figures "pods-$few")" \
        "$(calculate '%.1f× the time' "$time")" 'at most 8×, under 150 MB' "$time <= 8 && $(megabytes "pods-$many") < 150"
}
