//! The failure classes: how to detect each one, and the plan that fixes it. There is no I/O here.

#[cfg(test)]
mod messages;
mod shared;
#[cfg(test)]
mod table;
#[cfg(test)]
pub mod testing;
mod v3;
mod v4;

use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use itertools::Itertools;

pub use self::{v3::NODE_CONFIG_UNSYNCED, v4::STUCK_UPDATE};
use crate::engine::{Catalog, Check, Remediation};

static REMEDIATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/remediations");

/// The built-in checks, and a team's own from `folders`.
pub fn catalog(folders: &[PathBuf]) -> Result<Catalog> {
    let remediations = REMEDIATIONS.files().map(|file| {
        let id = file.path().file_stem().unwrap_or_default().to_string_lossy();
        Remediation::parse_built_in(&id, &String::from_utf8_lossy(file.contents()))
            .with_context(|| format!("in {}", file.path().display()))
    });
    Catalog::new(remediations.try_collect()?, &registered(), folders)
}

fn registered() -> Vec<(&'static str, &'static dyn Check)> {
    [v3::AREAS, v4::AREAS, &[shared::CHECKS]].concat().concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Entry, Question};

    #[test]
    fn every_check_has_a_whole_runbook() {
        let catalog = catalog(&[]).unwrap();
        for (id, _) in registered() {
            catalog.get(id).unwrap();
        }
        for Entry { remediation, .. } in catalog.entries() {
            let headings: Vec<_> =
                remediation.runbook.lines().filter_map(|line| line.strip_prefix("## ")).collect();
            assert_eq!(
                headings,
                ["Symptom", "Cause", "Confirm by hand", "Look-alikes", "Fix by hand", "Undo"],
                "{}",
                remediation.id
            );
        }
    }

    #[test]
    fn every_check_that_can_stop_an_update_of_openshift_4_names_its_question() {
        let catalog = catalog(&[]).unwrap();
        for (id, _) in [v4::AREAS, &[shared::CHECKS]].concat().concat() {
            let remediation = &catalog.get(id).unwrap().remediation;
            assert!(!remediation.blocks_upgrade || remediation.question != Question::Other, "{id}");
        }
    }
}
