# shellcheck shell=bash
# Times commands, and checks that they did their work.

# size FULL SMALL
size() {
    if $IS_SMALL; then echo "$2"; else echo "$1"; fi
}

# runs COUNT: the words to loop over.
runs() {
    seq "$(size "$1" 1)"
}

# measure NAME EXIT_CODE COMMAND...: adds one run to NAME's figures, and leaves its output in `out`.
measure() {
    local name=$1 expected=$2 status=0 enter=()
    shift 2
    [[ -z $LAB_LOCK ]] || enter=(in_bastion)
    "${enter[@]}" "$BENCH/lib/stopwatch" "$name.runs" "$@" </dev/null >out 2>err || status=$?
    ((status == expected)) || die "$name: exit $status, not $expected: $(tail -n 20 out err)"
    say "$name: $(tail -n 1 "$name.runs" | mawk '{ printf "%.3f s, %.0f MB", $1, $2 }')"
}

# expect FILTER JSON: what jq makes of the last output.
expect() {
    local actual
    actual=$(jq --compact-output --sort-keys "$1" out)
    [[ $actual == "$(jq --compact-output --sort-keys --null-input "$2")" ]] || die "$1 is $actual, not $2"
}

# expect_findings JSON: the last scan was complete, and each check made this many findings.
expect_findings() {
    expect '[.not_checked[] | select(.failed)][:3]' '[]'
    expect '.findings | group_by(.id) | map({(.[0].id): length}) | add // {}' "$1"
}

# expect_lines TEXT COUNT
expect_lines() {
    local actual
    actual=$(grep -cF -- "$1" out) || true
    ((actual == $2)) || die "$actual lines hold '$1', not $2"
}

# The median of NAME's runs.
seconds() {
    sort -n "$1.runs" | mawk '{ time[NR] = $1 } END { print time[int((NR + 1) / 2)] }'
}

# The greatest of NAME's runs.
megabytes() {
    sort -n -k 2 "$1.runs" | mawk 'END { print $2 }'
}
