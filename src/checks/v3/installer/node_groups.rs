use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use crate::{
    checks::v3::inventory::{GROUPS_VARIABLE, GroupDefinitions, default_groups, define_groups},
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Cx, Host, Need, ROLE_LABEL_PREFIX, Unknown},
    plan::{Plan, StageKind, Task},
};

/// Some group must have each of these, whether or not a node is in it.
const REQUIRED_ROLES: [&str; 2] = ["master", "infra"];

pub struct NodeGroupsInvalid;

impl Check for NodeGroupsInvalid {
    fn needs(&self) -> &'static [Need] {
        &[Need::Variable(GROUPS_VARIABLE)]
    }

    fn judges(&self, _cx: Cx, _host: &Host) -> bool {
        false
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = || {
            let faults = Faults::of(cx)?;
            let roles = faults
                .missing_roles
                .iter()
                .map(|role| format!("no group has the label {ROLE_LABEL_PREFIX}{role}=true"));
            let summary = faults.of_form.iter().cloned().chain(roles).unique().join("; ");
            let line = cx.cluster_definition(GROUPS_VARIABLE).map(Evidence::from);
            (!summary.is_empty()).then(|| Finding::new(GROUPS_VARIABLE, summary).with(line))
        };
        Ok(finding().into_iter().collect())
    }

    fn plan(&self, cx: Cx, _findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer refuses the node groups again.");
        if let Some(faults) = Faults::of(cx).filter(|faults| faults.of_form.is_empty()) {
            let task = plan.unless_declined(GROUPS_VARIABLE, faults.adding_defaults(cx));
            plan.repair("Add the default groups", StageKind::OneAtATime, Vec::from_iter(task));
        }
        plan
    }
}

#[derive(Default)]
struct Faults {
    of_form: Vec<String>,
    missing_roles: Vec<&'static str>,
}

impl Faults {
    /// `None` where the groups are the defaults, unknown, or `inventory-syntax`'s to report.
    fn of(cx: Cx) -> Option<Self> {
        let variable = cx.cluster_definition(GROUPS_VARIABLE)?;
        if cx.inventory().ok()?.is_in_doubt(GROUPS_VARIABLE, variable) {
            return None;
        }
        let value = variable.structured()?;
        let Some(groups) = value.as_array().filter(|groups| !groups.is_empty()) else {
            return Some(Self { of_form: vec!["is no list of groups".into()], ..Self::default() });
        };
        let names = groups.iter().filter_map(|group| group["name"].as_str());
        let repeated = names.duplicates().map(|name| format!("{name:?} is defined twice"));
        let labels = || groups.iter().filter_map(|group| group["labels"].as_array()).flatten();
        let is_missing = |role: &&str| {
            let required = format!("{ROLE_LABEL_PREFIX}{role}=true");
            labels().all(|label| *label != required)
        };
        Some(Self {
            of_form: (1..).zip(groups).filter_map(malformation).chain(repeated).collect(),
            missing_roles: REQUIRED_ROLES.into_iter().filter(is_missing).collect(),
        })
    }

    /// A group that no node is in changes nothing but the installer's verdict.
    fn adding_defaults(&self, cx: Cx) -> Result<Task> {
        let definitions = GroupDefinitions::of(cx).context("write it as a plain list")?;
        let names =
            self.missing_roles.iter().map(|role| format!("node-config-{role}")).collect_vec();
        for name in &names {
            ensure!(definitions.get(name).is_none(), "add the missing label to {name}");
        }
        let defaults = default_groups();
        let missing = defaults.iter().filter(|group| names.contains(&group.name));
        Ok(Task::new(GROUPS_VARIABLE, define_groups(cx, Some(&definitions), missing)?))
    }
}

fn malformation((number, group): (usize, &Value)) -> Option<String> {
    let fault = match (&group["name"], &group["labels"]) {
        (Value::Null, _) => "has no name",
        (_, Value::Null) => "has no labels",
        (_, Value::Array(_)) => return None,
        _ => "has labels that are not a list",
    };
    Some(format!("group {number} {fault}"))
}
