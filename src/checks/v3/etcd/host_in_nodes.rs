use anyhow::{Result, ensure};

use crate::{
    checks::v3::inventory::{
        GROUPS_VARIABLE, GroupDefinitions, edit_steps, group_name, node_members,
    },
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::{InventoryEdit, InventoryFacts, InventoryHost},
    model::{Cx, Host, Kind, NODE_GROUP_VARIABLE, NODE_UNITS, Need, Node, Role, Unknown},
    plan::{Plan, StageKind, Task},
};

pub struct EtcdHostInNodes;

impl Check for EtcdHostInNodes {
    fn needs(&self) -> &'static [Need] {
        &[Need::Variable(GROUPS_VARIABLE)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn judges(&self, cx: Cx, host: &Host) -> bool {
        host.is(Role::Etcd) && cx.may_list(host)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |(inventory, host): (_, &InventoryHost)| {
            let summary = match group_name(inventory, host).unwrap_or_default().as_str() {
                "" => {
                    "a dedicated etcd host is in [nodes] with no node group, so the installer stops"
                        .to_owned()
                }
                name => format!(
                    "a dedicated etcd host is in [nodes] with a group made for it, {name:?}, which only postpones the failure"
                ),
            };
            let listings =
                ["etcd", "nodes"].into_iter().filter_map(|group| Evidence::listing(host, group));
            Finding::new(cx.subject_for(&host.name), summary)
                .with(listings)
                .with(host.variable(NODE_GROUP_VARIABLE).map(Evidence::from))
        };
        Ok(misplaced(cx).into_iter().map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer refuses the inventory again.");
        let subjects = subjects(findings);
        let hosts = misplaced(cx)
            .into_iter()
            .map(|(inventory, host)| (inventory, host, cx.subject_for(&host.name)));
        let tasks = hosts
            .filter(|(_, _, subject)| subjects.contains(subject.as_str()))
            .filter_map(|(inventory, host, subject)| {
                plan.unless_declined(&subject, removal(cx, inventory, host, &subject))
            })
            .collect();
        plan.repair("Take the etcd hosts out of [nodes]", StageKind::OneAtATime, tasks);
        plan
    }
}

fn misplaced(cx: Cx<'_>) -> Vec<(&InventoryFacts, &InventoryHost)> {
    let Ok(inventory) = cx.inventory() else {
        return Vec::new();
    };
    let definitions = GroupDefinitions::of(cx);
    let hosts = inventory
        .members("etcd")
        .filter(|host| is_misplaced_etcd_host(inventory, definitions.as_ref(), host));
    hosts.map(|host| (inventory, host)).collect()
}

/// An etcd host that has a real role as a node, or shares its group with other nodes, is meant to be one.
pub fn is_misplaced_etcd_host(
    inventory: &InventoryFacts,
    definitions: Option<&GroupDefinitions>,
    host: &InventoryHost,
) -> bool {
    let is_dedicated = |host: &InventoryHost| {
        host.is_in("etcd") && !host.is_in("masters") && !host.is_in("new_masters")
    };
    let is_only_for_etcd = |name: &str| {
        let has_role = |definitions: &GroupDefinitions| {
            definitions.get(name).is_some_and(|group| {
                group.roles().iter().any(|role| ["master", "infra", "compute"].contains(role))
            })
        };
        let is_shared = || {
            node_members(inventory).any(|other| {
                !is_dedicated(other) && group_name(inventory, other).as_deref() == Some(name)
            })
        };
        definitions.is_some_and(|definitions| !has_role(definitions)) && !is_shared()
    };
    is_dedicated(host)
        && host.is_in("nodes")
        && group_name(inventory, host)
            .is_some_and(|name| name.is_empty() || is_only_for_etcd(&name))
}

fn is_in_use_as_node(cx: Cx, subject: &str) -> bool {
    // If the API failed, this gap refuses the plan. If the user left it out, the host has to tell.
    let runs_kubelet =
        || cx.host(subject).is_some_and(|host| NODE_UNITS.iter().any(|it| host.runs(it)));
    cx.get::<Node>(subject).map_or_else(|_| runs_kubelet(), |node| node.is_some())
}

fn removal(
    cx: Cx,
    inventory: &InventoryFacts,
    host: &InventoryHost,
    subject: &str,
) -> Result<Task> {
    ensure!(
        !is_in_use_as_node(cx, subject),
        "it is in use as a node; drain and delete its Node, and disable its node service, before it leaves [nodes]"
    );
    let name = || host.name.clone();
    let mut steps = Vec::new();
    let stays_in_cluster = host
        .listings()
        .iter()
        .any(|listing| listing.group != "nodes" && inventory.is_within(&listing.group, "OSEv3"));
    if host.is_in("OSEv3") && !stays_in_cluster {
        steps.extend(edit_steps(
            inventory,
            InventoryEdit::AddToGroup { host: name(), group: "OSEv3".to_owned() },
        )?);
    }
    steps.extend(edit_steps(
        inventory,
        InventoryEdit::RemoveFromGroup { host: name(), group: "nodes".to_owned() },
    )?);
    Ok(Task::new(subject, steps))
}
