use crate::{
    checks::v3::control_plane::{ControlPlane, edit_master_config},
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        Cx, Host, Kind, MASTER_CONFIG, NODE_RESTRICTION_STANZA, Need, Node, NodeRestriction,
        Unknown,
    },
    plan::{Action, Condition, Edit, Plan, Safeguard, StageKind, Task},
};

pub struct NodeRestrictionDisabled;

impl Check for NodeRestrictionDisabled {
    fn needs(&self) -> &'static [Need] {
        &[Need::MasterConfigs]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::NodeCredentials, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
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
        Ok(cx.masters().filter_map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("NodeRestriction is off again, so any node can change any other.");
        let masters: Vec<_> = findings
            .iter()
            .filter_map(|finding| cx.host(&finding.subject))
            .filter(|master| matches!(setting(master), Some(NodeRestriction::Disabled { .. })))
            .collect();
        if masters.is_empty() {
            return plan;
        }
        let control_plane = ControlPlane::of(cx, options, &mut plan);
        let safeguard = Safeguard::AllNodesAdmitted { waived: options.waived.clone() };
        plan.obstacles.extend(safeguard.objections(cx));
        plan.require(cx, Node::NEED);
        let enable = |master| {
            control_plane.reconfigure(
                master,
                [edit_master_config(master, Edit::remove_yaml(&NODE_RESTRICTION_STANZA)).into()],
            )
        };
        let mut tasks: Vec<_> =
            masters.into_iter().filter_map(|master| plan.unless_hindered(enable(master))).collect();
        // This is in the last master's task, so that master is rolled back if a node stops reporting.
        if let Some(last) = tasks.last_mut() {
            let working =
                cx.seen::<Node>().filter(|node| node.ready && !options.waived.contains(&node.name));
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
