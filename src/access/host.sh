# shellcheck shell=bash
# What ocp-fix can ask of a host. This is sent on standard input and never installed, and keeps to
# RHEL 7's bash 4.2 and coreutils. Reads use builtins where they can, since forks dominate a scan.

export LC_ALL=C TZ=UTC PATH="$PATH:/usr/local/bin:/usr/sbin:/usr/bin"
umask 077
readonly ABSENT=44 MAX_FILE_BYTES=16777216

# Frames one request's output and status. No output contains a NUL.
answer() {
  "$@" 2>&1
  printf '\0%s\0' "$?"
}

fail() {
  printf '%s' "$*"
  return 1
}

exists() {
  [[ -e $1 || -L $1 ]] && return
  # A folder that we may not enter hides its files: that is not absence.
  local parent=${1%/*}
  while [[ -n $parent && ! -e $parent ]]; do parent=${parent%/*}; done
  [[ -x ${parent:-/} ]] || fail "$parent: permission denied" || return
  return "$ABSENT"
}

read_file() {
  exists "$1" || return
  [[ -f $1 ]] || fail "not a regular file" || return
  [[ -r $1 ]] || fail "permission denied" || return
  local content
  if IFS= read -r -d '' -n "$MAX_FILE_BYTES" content <"$1"; then
    fail "not a text file of under $MAX_FILE_BYTES bytes"
  else
    printf '%s' "$content"
  fi
}

list() { compgen -G "$1" || true; }

# A file may be deleted while this runs, as those of a pod's interface do.
read_files() {
  local IFS='' path content
  for path in $1; do
    content=''
    [[ -f $path ]] || continue
    read -r -d '' -n 65536 content 2>/dev/null <"$path"
    printf '\036%s\n%s' "$path" "$content"
  done
}

modified() { stat -L -c %Y -- "$1"; }

host_name() { printf '%s' "$HOSTNAME"; }

clock() { printf '%(%s)T' -1; }

# systemd takes as long for a unit that does not exist, and most of those that are asked for do not.
# Each unit gets a block, in their order.
units() {
  local unit folder installed=() blocks
  for unit; do
    for folder in /{etc,run,lib,usr/lib,usr/local/lib}/systemd/system /run/systemd/{transient,generator*}; do
      [[ -e $folder/$unit || -L $folder/$unit ]] && installed+=("$unit") && break
    done
  done
  blocks=$(systemctl show -p Id -p LoadState -p ActiveState -p ExecMainStartTimestamp -- "${installed[@]:-$1}") || return
  for unit; do
    if [[ " ${installed[*]} " == *" $unit "* ]]; then
      printf '%s\n\n' "${blocks%%$'\n\n'*}"
      blocks=${blocks#*$'\n\n'}
    else
      printf 'LoadState=not-found\n\n'
    fi
  done
}

openshift_version() {
  type -P openshift >/dev/null || return "$ABSENT"
  timeout 20 openshift version
}

public_key() {
  exists "$1" || return
  openssl pkey -pubout -passin pass: -in "$1"
}

sign() (
  set -o pipefail
  printf '%s' "$2" | base64 -d | openssl dgst -sha256 -passin pass: -sign "$1" | base64 -w 0
)

# The caller judges by the response: s_client's status differs between OpenSSL versions.
# Without a header, etcd does not answer a request of HTTP/1.0.
https_get() {
  type -P openssl >/dev/null || fail "openssl is not installed" || return
  printf 'GET %s HTTP/1.0\r\nHost: %s\r\n\r\n' "$2" "$1" | timeout 5 openssl s_client -quiet -connect "$1" "${@:3}" 2>/dev/null | tr -d '\0'
}

# shellcheck disable=SC2016 # The inner shell expands them.
http_get() {
  timeout 5 bash -c 'exec 3<>"/dev/tcp/$1/$2" && printf "GET %s HTTP/1.0\r\nHost: %s\r\n\r\n" "$3" "$1" >&3 && cat <&3' \
    http_get "${1%:*}" "${1##*:}" "$2" 2>/dev/null | tr -d '\0'
}

served_certificate() {
  timeout 5 openssl s_client -connect "$1" 2>/dev/null | sed -n '/-BEGIN CERTIFICATE-/,/-END CERTIFICATE-/p'
}

resolve() { timeout 10 getent ahosts -- "$1" || true; }

connect() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  timeout 4 bash -c 'exec 3<>"/dev/tcp/$1/$2" && printf open' connect "$1" "$2" || true
}

# with_timeout SECONDS PROGRAM ARGUMENT...
with_timeout() {
  type -P "$2" >/dev/null || return "$ABSENT"
  timeout -k 2 "$@"
  local status=$?
  ((status != 124 && status != 137)) || fail "$2 did not answer within $1 s" || return
  return "$status"
}

addresses() { with_timeout 5 ip -o -4 address; }

crio_sandboxes() { with_timeout 20 crictl pods --quiet --no-trunc; }

docker_containers() { with_timeout 20 docker ps --all --quiet --no-trunc; }

docker_info() { with_timeout 20 docker info; }

# df fails for one mount that it may not enter, and still lists the others.
filesystems() { with_timeout 20 df --local -B 1 --output=source,size,avail,ipcent,target || (($? == 1)); }

# Asking for a table that is not in use would load its kernel module.
filter_rules() {
  local tables=''
  read -r -d '' tables 2>/dev/null </proc/net/ip_tables_names
  [[ $tables == *filter* ]] || return "$ABSENT"
  with_timeout 10 iptables-save -t filter
}

# firewall_rule -C|-I|-D PORT. The comment tells ocp-fix's rule from any other.
firewall_rule() { with_timeout 30 iptables -w "$1" INPUT -p udp --dport "$2" -m comment --comment ocp-fix -j ACCEPT; }

has_firewall_rule() { firewall_rule -C "$1" || return $(($? == 1 ? ABSENT : 1)); }

look_up() { with_timeout 10 getent -s dns ahostsv4 -- "$1." || (($? == 2)); }

# Refreshing the cache would be a change, and so would the subscription plugin's work.
packages() {
  with_timeout 60 yum --cacheonly --noplugins --quiet --disableexcludes=all --showduplicates list "$@"
}

size() {
  exists "$1" || return
  stat -L -c %s -- "$1"
}

change_times() {
  local path files=() links=()
  for path; do
    [[ -e $path ]] && files+=("$path")
    [[ -L $path ]] && links+=("$path")
  done
  ((${#files[@]} == 0)) || stat -L -c '%Y %n' -- "${files[@]}" || return
  ((${#links[@]} == 0)) || stat -c '%Y link:%n' -- "${links[@]}"
}

# A user's pod may run the same programs, but not in the host's network. Flags may hold secrets.
control_plane_processes() {
  local pids pid stat fields words
  pids=$(pgrep -x 'openshift|hyperkube|etcd|kube-.*') || (($? == 1)) || return
  printf '%s %s\n' "$(date +%s.%N)" "$(</proc/uptime)"
  for pid in $pids; do
    [[ /proc/$pid/ns/net -ef /proc/1/ns/net ]] || continue
    { read -r stat <"/proc/$pid/stat" && words=$(tr '\0\n' '  ' <"/proc/$pid/cmdline"); } 2>/dev/null || continue
    read -ra fields <<<"${stat##*) }"
    printf '%s %s %s %s\n' "$pid" "${fields[0]}" "${fields[19]}" "${words%% -*}"
  done
}

last_lines() { tail -n 40 | cut -c 1-2000 | tr -d '\0'; }

# With -u, systemd's own lines about each restart would crowd out the unit's.
unit_log() { timeout 5 journalctl --quiet --no-pager -o cat -n 40 "_SYSTEMD_UNIT=$1.service" 2>/dev/null | last_lines; }

static_pod_log() { timeout 5 /usr/local/bin/master-logs "$1" "$1" --tail=40 2>&1 | last_lines; }

volume_groups() { with_timeout 20 vgs --readonly --noheadings --nosuffix --units b -o vg_name,vg_free; }

# Changes hold this lock, so one that outlives its connection cannot race the next.
take_lock() {
  mkdir -p -- "$1"
  exec 9<"$1"
  flock -w 600 9 || fail "an earlier change is still under way"
}

wait_for_lock() {
  [[ ! -d $1 ]] || (take_lock "$1")
}

# An empty digest stands for no file.
expect_digest() {
  local actual=''
  if [[ -e $1 ]]; then actual=$(sha256sum <"$1"); fi
  [[ ${actual%% *} == "$2" ]] || fail "$3"
}

replace_file() (
  set -e -o pipefail
  local state=$1 path=$2 before=$3 after=$4 backup=$5 mode=$6 content=$7 time_of=$8
  take_lock "$state"
  path=$(readlink -f -- "$path") || fail "its folder does not exist"
  expect_digest "$path" "$before" "it was changed by someone else"
  # The kubelet and Ansible both ignore hidden files.
  temporary=$(mktemp -- "${path%/*}/.ocp-fix.XXXXXX")
  trap 'rm -f -- "$temporary"' EXIT
  if [[ -z $before ]]; then
    chmod "$mode" "$temporary"
  else
    if [[ -n $backup ]]; then
      mkdir -p -- "${backup%/*}"
      dd if="$path" of="$backup" conv=fsync status=none
      touch -r "$path" -- "$backup"
    fi
    cp -a -- "$path" "$temporary"
    [[ $(stat -c %u:%g:%a -- "$temporary") == "$(stat -c %u:%g:%a -- "$path")" ]] ||
      fail "its owner and mode could not be kept; run ocp-fix as its owner"
  fi
  printf '%s' "$content" | base64 -d | dd of="$temporary" conv=fsync status=none
  [[ -z $time_of ]] || touch -r "$time_of" -- "$temporary"
  expect_digest "$temporary" "$after" "the new content did not arrive whole"
  expect_digest "$path" "$before" "it was changed by someone else"
  mv -f -- "$temporary" "$path"
)

remove_file() (
  set -e
  take_lock "$1"
  expect_digest "$2" "$3" "it was changed by someone else"
  rm -f -- "$2"
)

rename_path() (
  set -e
  take_lock "$1"
  [[ ! -e $3 && ! -L $3 ]] || fail "$3 already exists"
  mv -T -- "$2" "$3"
)

set_firewall_rule() (
  take_lock "$1" && firewall_rule "$2" "$3"
)

# new_key STATE PATH OPENSSL_ARGUMENT...
new_key() (
  set -e
  take_lock "$1"
  if [[ ! -e $2 ]]; then
    mkdir -p -- "${2%/*}"
    openssl "${@:3}" >"$2.partial" 2>/dev/null || fail "openssl could not make a key"
    mv -- "$2.partial" "$2"
  fi
  cat -- "$2"
)

# back_up_etcd STATE DATA_DIR TARGET [ETCDCTL_OPTION...]
# The copy needs no TLS and keeps data of version 2. Only the snapshot is consistent while etcd writes.
back_up_etcd() (
  set -e -o pipefail
  take_lock "$1"
  local data=${2%/}/member size free
  # Not local: after a failure, the trap would no longer see it.
  partial=$3.partial
  [[ ! -d $3 ]] || exit 0
  [[ -d $data/wal ]] || fail "$data/wal does not exist; check etcd's data folder"
  rm -rf -- "$partial"
  mkdir -p -- "$partial/member"
  trap 'rm -rf -- "$partial"' EXIT
  size=$(du -sk -- "$data" | cut -f 1)
  free=$(df -k --output=avail -- "$partial" | tail -n 1)
  ((free > 3 * size)) || fail "it needs $((3 * size / 1024)) MiB free in $1; make room there"
  # In this order, the log has every entry that the database has.
  cp -a -- "$data/snap" "$partial/member/"
  cp -a -- "$data/wal" "$partial/member/"
  if (($# > 3)) && type -P etcdctl >/dev/null; then
    ETCDCTL_API=3 etcdctl "${@:4}" snapshot save "$partial/snapshot.db" >/dev/null
  fi
  sync
  mv -T -- "$partial" "$3"
)

update_trust() (
  take_lock "$1" || exit
  ! type -P update-ca-trust >/dev/null || update-ca-trust extract
)

restart_unit() (
  set -e
  take_lock "$1"
  # A unit that has hit its start limit would refuse.
  systemctl reset-failed -- "$2" 2>/dev/null || true
  systemctl restart "${@:3}" -- "$2"
)

reload_unit() (
  set -e
  take_lock "$1"
  systemctl reload -- "$2"
)

restart_static_pod() (
  set -e
  take_lock "$1"
  /usr/local/bin/master-restart "$2" 9<&-
)
