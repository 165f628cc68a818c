//! The checks that are nothing but a table of rules, each in a file of this folder.

use std::{collections::HashSet, sync::OnceLock};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{
    refusal::{Refusers, merged},
    rule::Rule,
};
use crate::{
    checks::v3::inventory::redefine,
    engine::{Check, Finding, PlanOptions, Severity, rules::View},
    model::{Cx, Host, Need, Unknown},
    plan::{Action, Plan, StageKind, Task},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    CloudProvider,
    Images,
    Network,
    SessionSecrets,
    Settings,
    Unsupported,
    Versions,
}

/// In the order of [`Rules`].
const TABLES: [&str; 7] = [
    include_str!("cloud_provider.yaml"),
    include_str!("images.yaml"),
    include_str!("network.yaml"),
    include_str!("session_secrets.yaml"),
    include_str!("settings.yaml"),
    include_str!("unsupported.yaml"),
    include_str!("versions.yaml"),
];

impl Rules {
    pub fn table(self) -> &'static [Rule] {
        static PARSED: [OnceLock<Vec<Rule>>; TABLES.len()] = [const { OnceLock::new() }; _];
        let parse = || serde_yaml::from_str(TABLES[self as usize]).expect("a valid table");
        PARSED[self as usize].get_or_init(parse)
    }

    pub fn views(self, cx: Cx<'_>) -> Vec<View<'_>> {
        let Ok(inventory) = cx.inventory() else {
            return Vec::new();
        };
        let names: HashSet<_> = self.needs().iter().filter_map(|need| need.variable()).collect();
        let hosts = inventory.checked_hosts(|name| names.contains(name));
        hosts.into_iter().map(|host| View { inventory, host }).collect()
    }

    /// `None` if the rules that the variable breaks know no correction.
    fn correction(self, cx: Cx, name: &str) -> Option<Result<Vec<Action>>> {
        let views = self.views(cx);
        let broken = self.table().iter().filter(|rule| {
            rule.variables.iter().any(|variable| variable == name)
                && Refusers::among(cx, rule.releases).is_some()
                && !rule.breaches(cx, name, &views).is_empty()
        });
        let broken = broken.collect_vec();
        let (rule, correction) =
            broken.iter().find_map(|rule| Some((rule, rule.correction.as_ref()?)))?;
        let correct = |view: View| {
            ensure!(broken.len() == 1, "It needs more than one correction, so set it by hand.");
            let definition = view.host.variable(name).context("it is not set")?;
            let value = correction.replace("{}", &definition.as_text().unwrap_or_default());
            redefine(view.inventory, name, definition, value)
        };
        let breaches = rule.breaches(cx, name, &views).into_iter();
        let distinct = breaches.unique_by(|view| view.host.variable(name).map(|it| &it.scope));
        Some(distinct.map(correct).flatten_ok().collect())
    }
}

impl Check for Rules {
    fn needs(&self) -> &'static [Need] {
        static NEEDS: [OnceLock<Vec<Need>>; TABLES.len()] = [const { OnceLock::new() }; _];
        let collect =
            || self.table().iter().flat_map(Rule::needs).copied().sorted().dedup().collect();
        NEEDS[*self as usize].get_or_init(collect)
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    /// An inventory shows neither what a registry holds nor which playbooks were run.
    fn refutes_logs(&self) -> bool {
        !matches!(self, Self::Images | Self::Versions)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let views = self.views(cx);
        Ok(merged(self.table().iter().flat_map(|rule| rule.findings(cx, &views))))
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer refuses the inventory again.");
        let task = |finding: &&Finding| {
            let name = &finding.subject;
            Some(Task::new(name, plan.unless_declined(name, self.correction(cx, name)?)?))
        };
        let faults = findings.iter().filter(|finding| finding.severity > Severity::Info);
        let tasks = faults.filter_map(task).collect();
        plan.repair("Correct the values", StageKind::OneAtATime, tasks);
        plan
    }
}
