use anyhow::{Context, Result};

use super::refusal::Refusers;
use crate::{
    checks::v3::inventory::{
        GROUPS_VARIABLE, GroupDefinitions, OLD_LABELS, USE_CRIO, edit_steps, group_for,
        node_members, roles_of, set_host_variable,
    },
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    formats::inventory::{InventoryEdit, InventoryFacts, InventoryHost},
    model::{
        Cx, Host, Kind, NODE_GROUP_VARIABLE, Need, Node, RELEASES_WITH_NODE_GROUPS, Role, Unknown,
    },
    plan::{Plan, StageKind, Task},
};

/// Each group of masters, with the group of nodes that goes with it.
const GROUPS: [(&str, &str); 2] = [("masters", "nodes"), ("new_masters", "new_nodes")];

pub struct MasterNotInNodes;

impl Check for MasterNotInNodes {
    fn needs(&self) -> &'static [Need] {
        &[Need::Variable(NODE_GROUP_VARIABLE)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(GROUPS_VARIABLE),
            Need::Variable(USE_CRIO),
            Need::Variable(OLD_LABELS),
            Node::NEED,
            Need::Bootstrap,
        ]
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        host.is(Role::Master) && cx.may_list(host)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |master: Unlisted| {
            let missing = format!("is in [{}] and not in [{}]", master.masters, master.nodes);
            let finding = if needs_a_kubelet(cx) {
                let effect = "and from 3.10 a master's own kubelet runs its control plane";
                Finding::new(&master.subject, format!("{missing}, {effect}"))
            } else {
                let effect = "so it is outside the pod network and cannot proxy to pods";
                Finding::new(&master.subject, format!("{missing}, {effect}"))
                    .at_most(Severity::Warning)
            };
            finding.with(Evidence::listing(master.host, master.masters))
        };
        Ok(unlisted(cx).into_iter().map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer sets up no node on these masters again.");
        let subjects = subjects(findings);
        let masters = unlisted(cx).into_iter().filter(|it| subjects.contains(&*it.subject));
        let tasks = masters.filter_map(|it| plan.unless_declined(&it.subject, it.listing(cx)));
        let tasks = tasks.collect();
        plan.repair("Add the masters to the nodes", StageKind::OneAtATime, tasks);
        plan
    }
}

fn needs_a_kubelet(cx: Cx) -> bool {
    Refusers::among(cx, RELEASES_WITH_NODE_GROUPS).is_some()
}

struct Unlisted<'a> {
    inventory: &'a InventoryFacts,
    host: &'a InventoryHost,
    subject: String,
    masters: &'static str,
    nodes: &'static str,
}

/// A file with no `nodes` at all is a part of an inventory, or a list of hosts to reach.
fn unlisted(cx: Cx<'_>) -> Vec<Unlisted<'_>> {
    let Some(inventory) = cx.inventory().ok().filter(|it| it.has_group("nodes")) else {
        return Vec::new();
    };
    let masters = GROUPS.into_iter().flat_map(|(masters, nodes)| {
        let outsiders = inventory.members(masters).filter(move |host| !host.is_in(nodes));
        outsiders.map(move |host| Unlisted {
            inventory,
            host,
            subject: cx.subject_for(&host.name),
            masters,
            nodes,
        })
    });
    // One machine may be listed under two names.
    let is_a_node = |master: &Unlisted| {
        node_members(inventory).any(|node| cx.is_name_of(&node.name, &master.subject))
    };
    masters.filter(|master| !is_a_node(master)).collect()
}

impl Unlisted<'_> {
    fn listing(&self, cx: Cx) -> Result<Task> {
        let (host, group) = (self.host.name.clone(), self.nodes.to_owned());
        let mut steps = edit_steps(self.inventory, InventoryEdit::AddToGroup { host, group })?;
        // A value that it inherits may be overridden by the one for all nodes.
        let has_own_group = self.host.variable(NODE_GROUP_VARIABLE).is_some_and(|variable| {
            variable.scope == crate::formats::inventory::Scope::Host(self.host.name.clone())
        });
        if needs_a_kubelet(cx) && !has_own_group {
            let group = self.node_group(cx).with_context(|| {
                format!("no single node group fits it; add it to [{}] with its group", self.nodes)
            })?;
            steps.extend(set_host_variable(self.inventory, self.host, NODE_GROUP_VARIABLE, group)?);
        }
        Ok(Task::new(&self.subject, steps))
    }

    fn node_group(&self, cx: Cx) -> Option<String> {
        let definitions = GroupDefinitions::of(cx)?;
        let inherited = self.host.variable(NODE_GROUP_VARIABLE).and_then(|it| it.as_str());
        let inherited = inherited.and_then(|name| definitions.get(name));
        let group = inherited
            .filter(|group| group.roles().contains("master"))
            .or_else(|| group_for(cx, self.host, &roles_of(cx, self.host), &definitions));
        Some(group?.name.clone())
    }
}
