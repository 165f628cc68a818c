//! Copying a file.

use super::{Author, Commands, Script};
use crate::plan::FileRef;

const COPY: &str = r#"
umask 077
mkdir -p "${backup%/*}"
if [[ ! -e $to ]]; then
  touch "$backup.created"
  cat "$from" >"$to"
fi
"#;
const IS_A_COPY: &str = r#"
[[ $(sha256sum <"$from") == "$(sha256sum <"$to")" ]] || stop "$to differs from $from"
"#;
const REMOVE: &str = r#"[[ ! -e $backup.created ]] || rm -- "$to" "$backup.created""#;

impl Author<'_> {
    pub(super) fn copy_file(&self, from: &FileRef, to: &FileRef) -> Commands {
        let host = to.host.as_deref();
        let start = self.with_backup(host).set("from", &from.path).set("to", &to.path);
        let shell = self.shell(host);
        let then = |parts: &[&str]| parts.iter().copied().fold(start.clone(), Script::then);
        Commands {
            run: then(&[r#"[[ -f $from ]] || stop "$from does not exist""#, COPY, IS_A_COPY])
                .on(&shell),
            check: Some(then(&[IS_A_COPY]).on(&shell)),
            way_back: Some(then(&[IS_A_COPY, REMOVE]).on(&shell)),
            ..Commands::default()
        }
    }
}
