//! Renames a file or a folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Reverse, StepKind, Target};
use crate::plan::{
    Action, FileRef, Risk,
    by_hand::{Commands, RunbookWriter, Script},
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
        let shell = writer.shell(file.host.as_deref());
        let (old, new) = (&file.path, &file.sibling(to).path);
        let names = |from, to| Script::new().set("from", from).set("to", to);
        let rename = r#"
[[ ! -e $to && ! -L $to ]] || stop "$to exists already"
mv -T -- "$from" "$to"
"#;
        let check =
            r#"[[ (-e $to || -L $to) && ! -e $from ]] || stop "$from has not been renamed""#;
        Commands {
            run: names(old, new).then(rename).on(&shell),
            check: Some(names(old, new).then(check).on(&shell)),
            way_back: Some(names(new, old).then(rename).on(&shell)),
            ..Commands::default()
        }
    }
}
