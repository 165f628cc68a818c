use crate::{
    checks::v3::control_plane::{ControlPlane, edit_master_config},
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{Facts, Host, MASTER_CONFIG, NODE_RESTRICTION_STANZA, Need, NodeRestriction},
    plan::{Action, Condition, Edit, Plan, Safeguard, StageKind, Task},
};

pub struct NodeRestrictionDisabled;

impl Check for NodeRestrictionDisabled {
    fn needs(&self) -> &'static [Need] {
        &[Need::MasterConfigs]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::NodeCredentials, Need::Nodes]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let finding = |master: &Host| {
            let finding = Finding::new(
                master.subject(),
                "NodeRestriction is off, so any node can change any other node and its pods",
            );
            let evidence = |text| Evidence::in_file(master, MASTER_CONFIG, text);
            match setting(master)? {
                NodeRestriction::Disabled { line } => {
                    Some(finding.with([evidence("disable: true").at(*line)]))
                }
                NodeRestriction::LeftOutOfOrder { line } => {
                    Some(finding.with([evidence("pluginOrderOverride:").at(*line)]).advising(
                        "Add NodeRestriction to pluginOrderOverride, or remove the override.",
                    ))
                }
                NodeRestriction::Enabled | NodeRestriction::ConfiguredElsewhere => None,
            }
        };
        facts.masters().filter_map(finding).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("NodeRestriction is off again, so any node can change any other.");
        let masters: Vec<_> = findings
            .iter()
            .filter_map(|finding| facts.host(&finding.subject))
            .filter(|master| matches!(setting(master), Some(NodeRestriction::Disabled { .. })))
            .collect();
        if masters.is_empty() {
            return plan;
        }
        let control_plane = ControlPlane::of(facts, options, &mut plan);
        let safeguard = Safeguard::AllNodesAdmitted { waived: options.waived.clone() };
        plan.obstacles.extend(safeguard.objections(facts));
        plan.require(facts, Need::Nodes);
        let enable = |master| {
            control_plane.reconfigure(
                master,
                [edit_master_config(master, Edit::remove_yaml(&NODE_RESTRICTION_STANZA)).into()],
            )
        };
        let mut tasks: Vec<_> =
            masters.into_iter().filter_map(|master| plan.unless_hindered(enable(master))).collect();
        // As part of the last master's task, a node that falls silent puts that master back.
        if let Some(last) = tasks.last_mut() {
            let working = facts
                .cluster
                .all_nodes()
                .filter(|node| node.ready && !options.waived.contains(&node.name));
            last.steps.push(
                Condition::Heartbeats(working.map(|node| node.name.clone()).collect()).into(),
            );
        }
        plan.add(
            "Look at every node again",
            StageKind::OneAtATime,
            [Task::new("nodes", [Action::require(safeguard)])],
        );
        plan.repair("Enable NodeRestriction, one master at a time", StageKind::OneAtATime, tasks);
        plan
    }
}

fn setting(master: &Host) -> Option<&NodeRestriction> {
    Some(&master.master_config.known()?.node_restriction)
}
