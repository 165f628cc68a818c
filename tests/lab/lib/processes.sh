# shellcheck shell=bash
# Every lasting process of the lab lives under its control groups, which is how `down` finds them.

readonly CGROUPS=(/sys/fs/cgroup/{systemd,unified}/"ocp-fix-$LAB_NAME")

join_cgroup() {
    local cgroup
    for cgroup in "${CGROUPS[@]}"; do
        [[ -d ${cgroup%/*} ]] || continue
        mkdir -p "$cgroup/$1"
        echo "$BASHPID" >"$cgroup/$1/cgroup.procs"
    done
}

# start_daemon NAME COMMAND...: with none of the caller's descriptors, variables or terminal.
start_daemon() (
    join_cgroup "$1"
    exec </dev/null >"$STATE/$1.log" 2>&1
    local path descriptor
    for path in "/proc/$BASHPID/fd/"*; do
        descriptor=${path##*/}
        ((descriptor <= 2)) || exec {descriptor}>&-
    done
    cd /
    exec env -i --default-signal PATH="$SYSTEM_PATH" setsid --fork "${@:2}"
)

remove_cgroups() {
    ! grep -q ":/ocp-fix-$LAB_NAME/" /proc/self/cgroup || die "leave the bastion first"
    wait_for "the lab's processes to end" try_remove_cgroups
}

try_remove_cgroups() {
    local cgroup
    for cgroup in "${CGROUPS[@]}"; do
        [[ -d $cgroup ]] || continue
        # Zero stands for a process outside our PID namespace; to `kill` it would mean our own group.
        grep -rhvx --include=cgroup.procs 0 "$cgroup" | xargs -r kill -KILL
        find "$cgroup" -depth -type d -delete || return
    done
}
