//! Copies a file on one host.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, FileRef, Risk,
    by_hand::{Commands, Function, RunbookWriter},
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
        let (host, paths) = (self.to.host.as_deref(), [&self.from.path, &self.to.path]);
        Commands::new(writer.call(host, &COPY, paths), Some(writer.call(host, &REMOVE, paths)))
    }
}

/// `is_a_copy FROM TO`
const IS_A_COPY: Function = Function::new(
    r#"is_a_copy() { [[ $(sha256sum <"$1") == "$(sha256sum <"$2")" ]] || stop "$2 differs from $1"; }"#,
);

/// `copy_file FROM TO`
const COPY: Function = Function::new(
    r#"
copy_file() {
  [[ -f $1 ]] || stop "$1 does not exist"
  umask 077; mkdir -p "${backup%/*}"
  [[ -e $2 ]] || { touch "$backup.created"; cat "$1" >"$2"; }
  is_a_copy "$@"
}
"#,
)
.using(&[&IS_A_COPY]);

/// `remove_copy FROM TO`
const REMOVE: Function = Function::new(r#"remove_copy() { is_a_copy "$@"; [[ ! -e $backup.created ]] || rm -- "$2" "$backup.created"; }"#).using(&[&IS_A_COPY]);
