//! Copies a file on one host.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, FileRef, Risk,
    by_hand::{Commands, RunbookWriter, Script},
};

/// Only root can read the copy. It never replaces another file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CopyFile {
    pub from: FileRef,
    pub to: FileRef,
}

impl Action {
    pub fn copy_file(from: FileRef, to: FileRef) -> Self {
        Self::CopyFile(CopyFile { from, to })
    }
}

impl fmt::Display for CopyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "copy {} to {}", self.from.path, self.to.path)
    }
}

impl StepKind for CopyFile {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.to)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("remove {}", self.to.path))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { from, to } = self;
        let host = to.host.as_deref();
        let start = writer.with_backup(host).set("from", &from.path).set("to", &to.path);
        let shell = writer.shell(host);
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
