//! The masters' half of the workaround.

use itertools::Itertools;
use serde_json::json;

use crate::{
    checks::v3::control_plane::{ControlPlane, edit_master_config},
    engine::{Choice, PlanOptions},
    model::{Facts, Host, NODE_RESTRICTION_STANZA, NodeRestriction, Standing},
    plan::{Condition, Edit, Impact, Plan, Safeguard, StageKind, Task},
};

const CHOICE: &str = "admission";

#[derive(Clone, Copy, PartialEq)]
pub enum Admission {
    Toggle,
    Keep,
    Relief,
}

impl Admission {
    pub fn choice(facts: &Facts) -> Choice {
        let values = [
            ("toggle", "turn it off, reissue the certificates, turn it on again"),
            ("keep", "leave the masters alone, and only reissue"),
            ("relief", "only turn it off, for now"),
        ];
        Choice {
            name: CHOICE,
            question: "What shall happen to the NodeRestriction plugin?",
            values: values.map(|(value, meaning)| (value.to_owned(), meaning.to_owned())).into(),
            matters: is_enforced(facts),
        }
    }

    pub fn chosen(options: &PlanOptions) -> Self {
        match options.chosen(CHOICE) {
            Some("keep") => Self::Keep,
            Some("relief") => Self::Relief,
            _ => Self::Toggle,
        }
    }

    pub fn add_stages(
        self,
        plan: &mut Plan,
        facts: &Facts,
        hosts: &[&Host],
        options: &PlanOptions,
    ) {
        match self {
            Self::Toggle if is_enforced(facts) => {
                refuse_to_strand_others(plan, facts);
                let tasks = disable_everywhere(plan, facts, options);
                // A node that is Ready under the plugin has shown that it passes.
                let passing = facts
                    .cluster
                    .all_nodes()
                    .filter(|node| node.ready && is_enforced_everywhere(facts));
                let unreadable = passing
                    .filter_map(|node| facts.host(&node.name))
                    .filter(|host| !host.was_read());
                let waived = unreadable
                    .map(|host| host.subject().to_owned())
                    .chain(options.waived.iter().cloned())
                    .collect();
                let until = Safeguard::WorkingNodesAdmitted { waived };
                plan.add(
                    "Disable NodeRestriction, one master at a time",
                    StageKind::Loosen { until },
                    tasks,
                );
                let returning = Condition::ChanceToReturn(
                    hosts.iter().map(|host| host.subject().to_owned()).collect(),
                );
                plan.add(
                    "Let the nodes return",
                    StageKind::OneAtATime,
                    [Task::new("nodes", [returning])],
                );
            }
            Self::Relief if is_enforced(facts) => {
                let tasks = disable_everywhere(plan, facts, options);
                plan.add(
                    "Disable NodeRestriction until this is undone, one master at a time",
                    StageKind::OneAtATime,
                    tasks,
                );
                plan.only_relieves = true;
            }
            Self::Relief => plan.subjects.clear(),
            Self::Toggle | Self::Keep => {}
        }
    }
}

fn is_enforced(facts: &Facts) -> bool {
    facts.masters().any(|master| facts.restricts_nodes(master))
        || (facts.has_node_restriction() && facts.masters().next().is_none())
}

pub fn is_enforced_everywhere(facts: &Facts) -> bool {
    facts.has_node_restriction() && facts.masters().all(|master| facts.restricts_nodes(master))
}

/// They would come back with the others, and then keep the plugin off.
fn refuse_to_strand_others(plan: &mut Plan, facts: &Facts) {
    let rejected =
        facts.node_hosts().filter(|host| matches!(host.standing(), Standing::Rejected(_)));
    let others =
        rejected.map(Host::subject).filter(|name| !plan.subjects.contains(*name)).join(", ");
    if !others.is_empty() {
        plan.obstacles.push(format!(
            "the plugin could not be turned on again while it would lock out {others}; deal with those too, or --choose {CHOICE}=keep"
        ));
    }
}

fn disable_everywhere(plan: &mut Plan, facts: &Facts, options: &PlanOptions) -> Vec<Task> {
    let control_plane = ControlPlane::of(facts, options, plan);
    let disable = |master: &Host| {
        let setting = master.master_config.known().map(|config| &config.node_restriction);
        anyhow::ensure!(
            setting != Some(&NodeRestriction::ConfiguredElsewhere),
            "{} sets admission-control-config-file, and so ignores pluginConfig; --choose {CHOICE}=keep",
            master.subject()
        );
        let stanza = json!({ "configuration": { "kind": "DefaultAdmissionConfig", "apiVersion": "v1", "disable": true } });
        let edit = edit_master_config(master, Edit::set_yaml(&NODE_RESTRICTION_STANZA, stanza));
        control_plane.reconfigure(
            master,
            [edit.with([Impact::WeakensPolicy(
                "While NodeRestriction is off, any node can change any other.".to_owned(),
            )])],
        )
    };
    let enforcing = control_plane.masters().filter(|master| facts.restricts_nodes(master));
    enforcing.filter_map(|master| plan.unless_hindered(disable(master))).collect()
}
