//! The shell functions that several kinds of step use.

use super::Function;

/// `open_draft FILE` backs the file up, and sets `$draft`. `install_draft` moves that into place.
/// The kubelet and Ansible both ignore hidden files.
pub const DRAFT: Function = Function::new(
    r#"
open_draft() {
  umask 077; mkdir -p "${backup%/*}"; file=$(readlink -m -- "$1")
  draft=$(mktemp "${file%/*}/.by-hand.XXXXXX"); trap 'rm -f "$draft"' EXIT
  if [[ ! -e $file ]]; then chmod 644 "$draft"; else cp -a "$file" "$draft"; [[ -e $backup ]] || cat "$file" >"$backup"; fi
}
install_draft() { sha256sum <"$draft" >"$backup.after"; mv -f "$draft" "$file"; }
"#,
);

/// `restore FILE`
pub const RESTORE: Function = Function::new(
    r#"
restore() {
  [[ $(sha256sum <"$1") == "$(<"$backup.after")" ]] || stop "$1 has changed since this step; its backup is $backup"
  if [[ -e $backup ]]; then open_draft "$1"; cat "$backup" >"$draft"; install_draft; rm "$backup"; else rm -- "$1"; fi
}
"#,
)
.using(&[&DRAFT]);

/// `wait_for WHY_NOT COMMAND...`
pub const WAIT_FOR: Function = Function::new(
    r#"wait_for() { local end=$((SECONDS + 300)); until "${@:2}"; do ((SECONDS < end)) || stop "$1"; sleep 2; done; }"#,
);

/// `is_healthy ADDRESS`, for the master itself to run: no load balancer is in between.
/// OpenShift answers `/healthz` before it is ready to serve; plain Kubernetes has no second path.
pub const IS_HEALTHY: Function = Function::new(
    r#"
status() { printf 'GET %s HTTP/1.0\r\n\r\n' "$2" | timeout 5 openssl s_client -quiet -connect "$1" 2>/dev/null | sed -n 1p | cut -d ' ' -f 2; }
is_healthy() { [[ $(status "$1" /healthz) == 200 && $(status "$1" /healthz/ready) == [234]* ]]; }
"#,
);

/// `delete_pod OBJECT...`
pub const DELETE_POD: Function =
    Function::new(r#"delete_pod() { oc delete "$@" --ignore-not-found; }"#);

/// `both COMMAND... --and COMMAND...`
pub const BOTH: Function = Function::new(
    r#"both() { local first=(); while [[ $1 != --and ]]; do first+=("$1"); shift; done; ("${first[@]}"); ("${@:2}"); }"#,
);
