//! Replacing a file that holds a certificate or a login.

use super::{RunbookWriter, Script};
use crate::plan::FileRef;

// The kubelet ignores hidden files.
pub const OPEN_DRAFT: &str = r#"
umask 077
mkdir -p "${backup%/*}"
[[ -e $backup ]] || cat "$file" >"$backup"
draft=$(mktemp "${file%/*}/.by-hand.XXXXXX")
trap 'rm -f "$draft"' EXIT
cp -a "$file" "$draft"
"#;
pub const INSTALL: &str = r#"mv -f "$draft" "$file""#;

impl RunbookWriter<'_> {
    /// Sets `$backup`, and `$file` with its links resolved.
    pub(in crate::plan) fn with_file(&self, file: &FileRef) -> Script {
        let script = self.with_backup(file.host.as_deref()).set("file", &file.path);
        script.then(r#"file=$(readlink -e -- "$file")"#)
    }
}

/// Sets the variable to the script's output, in base64.
pub fn captured(variable: &str, script: &Script, shell: &str) -> String {
    let opening = format!("{variable}=$({shell} <<'HOST' | base64 -w 0");
    script.after_line(&opening) + ")"
}
