//! The part of the workaround that changes the masters.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::json;

use crate::{
    checks::v3::control_plane::{ControlPlane, edit_master_config},
    engine::{Choice, PlanOptions},
    model::{Cx, Gap, Host, NODE_RESTRICTION_STANZA, Node, NodeRestriction, Standing},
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
    pub fn choice(cx: Cx) -> Choice {
        let values = [
            ("toggle", "turn it off, reissue the certificates, turn it on again"),
            ("keep", "leave the masters alone, and only reissue"),
            ("relief", "only turn it off, for now"),
        ];
        Choice {
            name: CHOICE,
            question: "What should happen to the NodeRestriction plugin?",
            values: values.map(|(value, meaning)| (value.to_owned(), meaning.to_owned())).into(),
            matters: is_enforced(cx),
        }
    }

    pub fn chosen(options: &PlanOptions) -> Self {
        match options.chosen(CHOICE) {
            Some("keep") => Self::Keep,
            Some("relief") => Self::Relief,
            _ => Self::Toggle,
        }
    }

    pub fn add_stages(self, plan: &mut Plan, cx: Cx, hosts: &[&Host], options: &PlanOptions) {
        match self {
            Self::Toggle if is_enforced(cx) => {
                // A node that is Ready under the plugin has shown that it passes.
                let passing =
                    cx.seen::<Node>().filter(|node| node.ready && is_enforced_everywhere(cx));
                let unreadable =
                    passing.filter_map(|node| cx.host(&node.name)).filter(|host| !host.was_read());
                let waived = unreadable
                    .map(|host| host.subject().to_owned())
                    .chain(options.waived.iter().cloned())
                    .collect();
                require_other_nodes_admitted(plan, cx, &waived);
                let tasks = disable_everywhere(plan, cx, options);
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
            Self::Relief if is_enforced(cx) => {
                let tasks = disable_everywhere(plan, cx, options);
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

fn is_enforced(cx: Cx) -> bool {
    cx.masters().any(|master| cx.restricts_nodes(master))
        || (cx.has_node_restriction() && cx.masters().next().is_none())
}

pub fn is_enforced_everywhere(cx: Cx) -> bool {
    cx.has_node_restriction() && cx.masters().all(|master| cx.restricts_nodes(master))
}

/// A rejected node that is not fixed would return while the plugin is off. The plugin could then
/// not be turned on again.
fn require_other_nodes_admitted(plan: &mut Plan, cx: Cx, waived: &BTreeSet<String>) {
    let unwaived = cx.node_hosts().filter(|host| !waived.contains(host.subject()));
    for Gap { subject, reason, .. } in unwaived.filter_map(|host| host.gap(&host.credential)) {
        plan.obstacles.push(format!(
            "{subject} might keep the plugin from being turned on again, and could not be read: {reason}; --waive {subject} accepts that risk"
        ));
    }
    let rejected = cx.node_hosts().filter(|host| matches!(host.standing(), Standing::Rejected(_)));
    let others =
        rejected.map(Host::subject).filter(|name| !plan.subjects.contains(*name)).join(", ");
    if !others.is_empty() {
        plan.obstacles.push(format!(
            "the plugin could not be turned on again while it would lock out {others}; deal with those too, or --choose {CHOICE}=keep"
        ));
    }
}

fn disable_everywhere(plan: &mut Plan, cx: Cx, options: &PlanOptions) -> Vec<Task> {
    let control_plane = ControlPlane::of(cx, options, plan);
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
    let enforcing = control_plane.masters().filter(|master| cx.restricts_nodes(master));
    enforcing.filter_map(|master| plan.unless_hindered(disable(master))).collect()
}
