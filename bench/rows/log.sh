# shellcheck shell=bash
# A scan of installer output, beside ripgrep counting the lines with the signatures' literals.

row_log() {
    "$OCP_FIX" explain -o json | jq -r '[.checks[].signatures[]? | .contains, .task | values] | unique[]' >literals
    compare_log "$(size 100 2)"
    $IS_SMALL || compare_log 1000
    rm install.log
}

compare_log() {
    local size=$1 scan=log-$1 grep=grep-$1 runs slowdown target=()
    mawk -v bytes="${size}e6" -f "$BENCH/inputs/log.awk" >install.log
    sync install.log
    runs=$(grep -c '^PLAY RECAP' install.log)
    for _ in $(runs 5); do
        measure "$scan" 1 "$OCP_FIX" scan --log install.log -o json
        expect_findings "{\"node-group-missing\": $runs, \"unrecognised-failure\": $runs}"
        measure "$grep" 0 rg -cF -f literals install.log
        expect . "$runs"
    done

    slowdown=$(ratio "$scan" "$grep")
    ((size < 1000)) || target=('at most 1.5×, under 50 MB' "$slowdown <= 1.5 && $(megabytes "$scan") < 50")
    add_line "Log, $size MB" "$(figures "$scan")" "\`rg -cF\`: $(figures "$grep")" \
        "$(calculate '%.2f× the time' "$slowdown")" "${target[@]}"
}
