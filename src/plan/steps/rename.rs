//! Renames a file or a folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, FileRef, Risk,
    by_hand::{Commands, Function, RunbookWriter},
};

/// `to` is a name in the same folder, so the rename is atomic.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rename {
    pub file: FileRef,
    pub to: String,
}

impl Action {
    pub fn rename(file: FileRef, to: String) -> Self {
        Self::Rename(Rename { file, to })
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rename {} to {}", self.file, self.to)
    }
}

impl StepKind for Rename {
    fn risk(&self) -> Risk {
        Risk::Safe
    }

    fn targets(&self) -> Vec<Target<'_>> {
        vec![Target::machine_of(&self.file)]
    }

    fn reverse(&self) -> Reverse {
        Reverse::Restore(format!("rename {} back to {}", self.to, self.file.name()))
    }

    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands {
        let Self { file, to } = self;
        let (host, old, new) = (file.host.as_deref(), &file.path, &file.sibling(to).path);
        Commands::new(
            writer.call(host, &RENAME, [old, new]),
            Some(writer.call(host, &RENAME, [new, old])),
        )
    }
}

/// `rename_path FROM TO`
const RENAME: Function = Function::new(
    r#"rename_path() { [[ ! -e $2 && ! -L $2 ]] || stop "$2 exists already"; mv -T -- "$1" "$2"; }"#,
);
