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

/// The checks whose fixes `certs --renew` runs, and the one for `certs --replace`.
pub const RENEWALS: [&str; 3] =
    ["cluster-certs-expired", "cluster-certs-expiring", "hosted-cert-expiry"];
pub const REPLACEMENT: &str = "custom-cert-replacement";

static REMEDIATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/remediations");

/// The built-in checks, and a team's own from `folders`.
pub fn catalog(folders: &[PathBuf]) -> Result<Catalog> {
    Catalog::new(built_in()?, &registered(), folders)
}

/// The built-in checks and these, which replace any of the same id.
pub fn catalog_with(others: Vec<Remediation>) -> Result<Catalog> {
    let all = others.into_iter().chain(built_in()?).unique_by(|it| it.id.clone());
    Catalog::new(all.collect(), &registered(), &[])
}

fn built_in() -> Result<Vec<Remediation>> {
    let remediations = REMEDIATIONS.files().map(|file| {
        let id = file.path().file_stem().unwrap_or_default().to_string_lossy();
        Remediation::parse_built_in(&id, &String::from_utf8_lossy(file.contents()))
            .with_context(|| format!("in {}", file.path().display()))
    });
    remediations.collect()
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

    /// A reader cannot tell a bare word in capitals from a variable or a real name.
    #[test]
    fn no_command_of_a_runbook_has_a_bare_placeholder() {
        let bare = crate::formats::pattern!(
            r"[ /=@](ADDRESS|DIR|FILE|HOST|IMAGE|INTERFACE|INVENTORY|KUBECONFIG|MASTER|NAME|NAMESPACE|NODE|PATH|POD|POOL|SECRET|UNIT|USER)([ /]|$)|<[a-z-]+>"
        );
        for Entry { remediation, .. } in catalog(&[]).unwrap().entries() {
            let sections = ["Confirm by hand", "Fix by hand", "Undo"]
                .map(|it| remediation.section(it).unwrap());
            let lines = sections.iter().flat_map(|text| text.lines());
            let mut commands =
                lines.filter(|line| crate::formats::pattern!("^ {4,}[a-z-]+ ").is_match(line));
            assert_eq!(commands.find(|line| bare.is_match(line)), None, "{}", remediation.id);
        }
    }

    #[test]
    fn every_check_that_can_stop_an_update_of_openshift_4_names_its_question() {
        let catalog = catalog(&[]).unwrap();
        let of_3 = v3::AREAS.concat();
        let checks = catalog.entries().iter().filter(|it| it.check.is_some());
        for Entry { remediation, .. } in checks.filter(|it| of_3.iter().all(|of| of.0 != it.id())) {
            let id = &remediation.id;
            assert!(!remediation.blocks_upgrade || remediation.question != Question::Other, "{id}");
        }
    }
}
