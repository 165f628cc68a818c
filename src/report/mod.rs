//! Results, one file for each format.

pub mod certificates;
pub mod changes;
mod digest;
pub mod fleet;
mod guide;
pub mod html;
mod inputs;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod page;
pub mod prometheus;
pub mod record;
pub mod role;
pub mod runbook;
pub mod sarif;
mod state;
mod template;
pub mod text;
mod upgrade;

use std::collections::BTreeMap;

use crate::{
    engine::{Assessment, Catalog, Entry, Selection, UpgradeVerdict, Verdict, verdicts},
    formats::program::Program,
    journal::{FixReport, Summary},
    model::Facts,
};

pub struct ScanReport<'a> {
    pub catalog: &'a Catalog,
    pub facts: &'a Facts,
    pub selection: &'a Selection,
    pub assessment: &'a Assessment,
    pub commands: &'a Commands,
}

impl<'a> ScanReport<'a> {
    fn verdicts(&self, entry: &Entry) -> BTreeMap<&'a str, Verdict<'a>> {
        verdicts(entry, self.facts, self.selection, self.assessment)
    }

    fn upgrade_plan(&self) -> Option<upgrade::UpgradePlan> {
        Some(upgrade::UpgradePlan::new(&self.upgrade()?, self.commands))
    }

    pub fn upgrade(&self) -> Option<UpgradeVerdict> {
        UpgradeVerdict::of(self.catalog, self.facts, self.selection, self.assessment)
    }
}

pub struct RunReport<'a> {
    pub summary: &'a Summary,
    /// The scan that `apply` began with. `resume` and `undo` have none.
    pub scan: Option<ScanReport<'a>>,
    pub commands: &'a Commands,
    /// The command that continues the work if this one did not finish.
    pub continues_with: &'static str,
    pub is_dry_run: bool,
}

impl RunReport<'_> {
    /// The command that tells how to make a fix without ocp-fix.
    fn by_hand(&self, fix: &FixReport) -> String {
        let has_steps = fix.plan.as_ref().is_some_and(|plan| !plan.stages.is_empty());
        let entry = self.scan.as_ref().and_then(|it| it.catalog.get(&fix.id).ok());
        match entry {
            Some(_) if has_steps && self.commands.request.is_none() => {
                self.commands.runbook(&fix.id)
            }
            Some(entry) => entry.remediation.explain_command(),
            None => format!("{Program} explain {}", fix.id),
        }
    }
}

/// Suggests commands that work on the same cluster as this one.
#[derive(Default)]
pub struct Commands {
    /// The options that named the sources, ready for a shell.
    pub sources: Vec<String>,
    /// The other options that affect the plans.
    pub planning: Vec<String>,
    pub state_dir: Option<String>,
    /// The command that has asked for the fixes, if it is not `apply`.
    pub request: Option<String>,
}

impl Commands {
    pub fn on_sources(&self, command: &str) -> String {
        format!("{Program} {command} {}", crate::formats::shell::join(&self.sources))
            .trim_end()
            .to_owned()
    }

    /// The inventories that were named, or a placeholder, as options of `ansible-playbook`.
    fn inventories(&self) -> String {
        let named = self.values_of(&["-i"]);
        if named.is_empty() { "-i INVENTORY".to_owned() } else { named }
    }

    /// Without the snapshots, and without what was said of the present release.
    fn on_live_cluster(&self, command: &str, major: u16) -> String {
        let live =
            ["-i", "--kubeconfig", "--context", "--master", "--ssh-user", "--ssh-key", "--config"];
        let options = self.values_of(&live);
        let options = if options.is_empty() && major == 3 { self.inventories() } else { options };
        format!("{Program} {command} {options}").trim_end().to_owned()
    }

    fn values_of(&self, options: &[&str]) -> String {
        let pairs = self.sources.windows(2).filter(|pair| options.contains(&pair[0].as_str()));
        crate::formats::shell::join(pairs.flatten())
    }

    /// Prints the commands that make this fix by hand.
    pub fn runbook(&self, id: &str) -> String {
        let options = crate::formats::shell::join(self.sources.iter().chain(&self.planning));
        let command = format!("{Program} apply --dry-run -o markdown --only {id} {options}");
        command.trim_end().to_owned()
    }

    pub fn on_run(&self, command: &str, run: &str) -> String {
        let state_dir = self.state_dir.iter().flat_map(|dir| ["--state-dir", dir]);
        format!(
            "{Program} {}",
            crate::formats::shell::join([command, run].into_iter().chain(state_dir))
        )
    }
}

/// `1 finding`, `2 findings`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
