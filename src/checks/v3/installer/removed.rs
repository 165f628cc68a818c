use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;

use super::{
    node_labels,
    refusal::{Refusers, breakage, warned, with_lines},
};
use crate::{
    checks::v3::inventory::{GROUPS_VARIABLE, USE_CRIO, change_everywhere},
    engine::{Check, Evidence, Finding, PlanOptions},
    formats::inventory::{InventoryFacts, Variable, VariableChange},
    model::{Cx, Host, Kind, Need, Node, Release, Releases, Unknown},
    plan::{Plan, StageKind, Task},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Removal {
    pub releases: Releases,
    remedy: Remedy,
    /// Each with its successor.
    pub variables: IndexMap<String, Option<String>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Remedy {
    /// From 3.7 the installer itself copies the value to the successor.
    Rename,
    Drop,
    Regroup,
    Advise(String),
}

pub static REMOVALS: LazyLock<Vec<Removal>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("removed.yaml")).expect("a valid table"));

static BY_NAME: LazyLock<HashMap<&str, &Removal>> = LazyLock::new(|| {
    let entries = REMOVALS.iter().flat_map(|it| it.variables.keys().map(move |name| (&**name, it)));
    entries.collect()
});

pub struct RemovedVariable;

impl Check for RemovedVariable {
    fn needs(&self) -> &'static [Need] {
        static NEEDS: LazyLock<Vec<Need>> = LazyLock::new(|| {
            let renames = REMOVALS.iter().filter(|removal| removal.remedy == Remedy::Rename);
            let successors = renames.flat_map(|removal| removal.variables.values().flatten());
            let names = BY_NAME.keys().copied().chain(successors.map(String::as_str));
            names.map(Need::Variable).collect()
        });
        &NEEDS
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Variable(GROUPS_VARIABLE), Need::Variable(USE_CRIO), Node::NEED, Need::Bootstrap]
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let inventory = cx.inventory().ok().into_iter();
        let hosts = inventory.flat_map(|it| it.checked_hosts(|name| BY_NAME.contains_key(name)));
        let found = hosts.flat_map(|host| host.variables());
        let found = found.filter(|(name, _)| BY_NAME.contains_key(name)).into_group_map();
        let finding = |(name, definitions): (&str, Vec<&Variable>)| {
            let removal = BY_NAME[name];
            let mut finding = Refusers::among(cx, removal.releases)?.finding(name, "is set");
            if let Some(successor) = &removal.variables[name] {
                finding.summary += &format!("; use {successor}");
            }
            finding.advice = removal.advice(cx);
            Some(with_lines(finding, definitions.into_iter().map(Evidence::from)))
        };
        Ok(found.into_iter().sorted_by_key(|(name, _)| *name).filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer refuses the inventory again.");
        let task = |finding: &&Finding| {
            let name = finding.subject.as_str();
            let removal = BY_NAME.get(name).filter(|it| !matches!(it.remedy, Remedy::Advise(_)))?;
            plan.unless_declined(name, removal.task(cx, cx.inventory().ok()?, name))
        };
        let tasks = findings.iter().filter_map(task).collect();
        plan.repair("Replace the removed variables", StageKind::OneAtATime, tasks);
        plan
    }
}

impl Removal {
    /// How to replace it by hand, or what the fix does to the running release's playbooks.
    fn advice(&self, cx: Cx) -> Option<String> {
        let (minor, effect) = match &self.remedy {
            Remedy::Advise(advice) => return Some(advice.clone()),
            Remedy::Rename => (7, "may ignore the setting"),
            Remedy::Drop => (11, "no longer replace a host's registry credentials"),
            Remedy::Regroup => (10, "no longer label the nodes"),
        };
        breakage(cx, Release::new(3, minor), effect)
    }

    fn task(&self, cx: Cx, inventory: &InventoryFacts, name: &str) -> Result<Task> {
        let mut steps = Vec::new();
        let change = match (&self.remedy, &self.variables[name]) {
            (Remedy::Rename, Some(successor)) => renaming(inventory, name, successor)?,
            (Remedy::Regroup, _) => {
                steps = node_labels::move_into_groups(cx, inventory)?;
                VariableChange::Remove
            }
            _ => VariableChange::Remove,
        };
        steps.extend(change_everywhere(inventory, name, change)?);
        Ok(Task::new(name, warned(steps, self.advice(cx).as_ref())))
    }
}

/// Where the successor already says the same, the old name only has to go.
fn renaming(inventory: &InventoryFacts, name: &str, successor: &str) -> Result<VariableChange> {
    ensure!(inventory.has_value_of(successor), "{successor} was not collected; scan again");
    let hosts = inventory.checked_hosts(|it| it == name || it == successor);
    if let Some(file) = hosts.iter().find_map(|host| inventory.vaulted_file(&host.name)) {
        bail!("{file} is encrypted, and may set {successor}; rename it by hand");
    }
    if inventory.definitions(successor).next().is_none() {
        return Ok(VariableChange::RenameTo(successor.to_owned()));
    }
    let says_the_same = hosts.iter().all(|host| {
        let [old, new] = [name, successor].map(|name| host.variable(name));
        let value = |it: &Variable| it.value.clone().filter(|it| *it != crate::formats::mask::MASK);
        old.is_none_or(|old| value(old).is_some() && value(old) == new.and_then(value))
    });
    ensure!(says_the_same, "{successor} is set too, and may differ; keep the value that you mean");
    Ok(VariableChange::Remove)
}
