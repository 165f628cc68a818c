# shellcheck shell=bash
# Turns the figures into a Markdown table.

TABLE=()

# calculate FORMAT EXPRESSION
calculate() {
    mawk "BEGIN { printf \"$1\", ($2) }"
}

# ratio NAME NAME: of their times.
ratio() {
    calculate %f "$(seconds "$1") / $(seconds "$2")"
}

figures() {
    local time
    time=$(seconds "$1")
    if (($(calculate %d "$time < 1"))); then
        calculate '%.0f ms' "$time * 1000"
    else
        calculate '%.2f s' "$time"
    fi
    calculate ', %.0f MB' "$(megabytes "$1")"
}

# add_line WORK FIGURES BASELINE RESULT [TARGET CONDITION]
add_line() {
    local verdict=''
    if (($# > 4)); then
        verdict=$(calculate %s "($6) ? \"met\" : \"**missed**\"")
    fi
    TABLE+=("| $1 | $2 | $3 | $4 | ${5:-} | $verdict |")
}

print_table() {
    echo '| Work | ocp-fix | Baseline | Result | Target | Verdict |'
    echo '|---|---|---|---|---|---|'
    printf '%s\n' "${TABLE[@]}"
}
