use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{
    GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, USE_CRIO, flag, group_name, node_members,
    set_host_variable,
};
use crate::{
    checks::v3::etcd::is_misplaced_etcd_host,
    engine::{Check, Choice, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::{InventoryFacts, InventoryHost, Variable},
    model::{
        Cx, Host, Kind, NODE_GROUP_VARIABLE, Need, Node, NodeGroup, ROLE_LABEL_PREFIX, Runtime,
        Unknown,
    },
    plan::{Plan, StageKind, Task},
};

const CHOICE: &str = "node-group";
const LEAVE: &str = "none";
pub const OLD_LABELS: &str = "openshift_node_labels";

pub struct NodeGroupMissing;

impl Check for NodeGroupMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::Variable(GROUPS_VARIABLE)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[
            Need::Variable(USE_CRIO),
            Need::Variable(OLD_LABELS),
            Node::NEED,
            NodeGroup::NEED,
            Need::Bootstrap,
        ]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let finding = |node: Ungrouped| {
            let summary = match node.group.as_str() {
                "" => format!("has no {NODE_GROUP_VARIABLE}"),
                name => format!(
                    "names the node group {name:?}, which is not among the {GROUPS_VARIABLE}"
                ),
            };
            let evidence = node
                .host
                .variable(NODE_GROUP_VARIABLE)
                .map(Evidence::from)
                .or_else(|| Evidence::listing(node.host, "nodes"));
            let has_labels = node.group.is_empty() && node.host.variable(OLD_LABELS).is_some();
            let cause = has_labels.then_some(("removed-inventory-variable", OLD_LABELS));
            Finding::new(node.subject, summary).with(evidence).following(cause)
        };
        Ok(ungrouped(cx, GroupDefinitions::of(cx).as_ref()).into_iter().map(finding).collect())
    }

    fn choices(&self, cx: Cx, findings: &[&Finding]) -> Vec<Choice> {
        let definitions = GroupDefinitions::of(cx);
        let groups = definitions.iter().flat_map(|definitions| &definitions.groups);
        let values =
            groups.map(|group| (group.name.clone(), crate::model::format_labels(&group.labels())));
        let subjects = subjects(findings);
        let is_unclear = |definitions: &GroupDefinitions| {
            ungrouped(cx, Some(definitions)).iter().any(|node| {
                subjects.contains(node.subject.as_str())
                    && node.obvious_group(cx, definitions).is_none()
            })
        };
        vec![Choice {
            name: CHOICE,
            question: "Which group should the nodes with an unclear role get?",
            values: std::iter::once((LEAVE.to_owned(), "leave them as they are".to_owned()))
                .chain(values)
                .collect(),
            matters: definitions.as_ref().is_some_and(is_unclear),
        }]
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The installer refuses the inventory again.");
        let (definitions, subjects) = (GroupDefinitions::of(cx), subjects(findings));
        let nodes = ungrouped(cx, definitions.as_ref())
            .into_iter()
            .filter(|node| subjects.contains(node.subject.as_str()));
        let tasks = nodes
            .filter_map(|node| {
                plan.unless_declined(
                    &node.subject,
                    node.assignment(cx, definitions.as_ref(), options),
                )
            })
            .collect();
        plan.repair("Assign the node groups", StageKind::OneAtATime, tasks);
        plan
    }
}

struct Ungrouped<'a> {
    inventory: &'a InventoryFacts,
    host: &'a InventoryHost,
    subject: String,
    /// Empty, or a name that is not defined.
    group: String,
}

fn ungrouped<'a>(cx: Cx<'a>, definitions: Option<&GroupDefinitions>) -> Vec<Ungrouped<'a>> {
    let Ok(inventory) = cx.inventory() else {
        return Vec::new();
    };
    let node = |host: &'a InventoryHost| {
        let group = group_name(inventory, host)?;
        let is_unusable = group.is_empty()
            || definitions.is_some_and(|definitions| definitions.get(&group).is_none());
        let is_ours = is_unusable && !is_misplaced_etcd_host(inventory, definitions, host);
        is_ours.then(|| Ungrouped { inventory, host, subject: cx.subject_for(&host.name), group })
    };
    node_members(inventory).filter_map(node).collect()
}

impl Ungrouped<'_> {
    fn assignment(
        &self,
        cx: Cx,
        definitions: Option<&GroupDefinitions>,
        options: &PlanOptions,
    ) -> Result<Task> {
        let definitions = definitions.with_context(|| {
            format!("{GROUPS_VARIABLE} cannot be read, so set {NODE_GROUP_VARIABLE} by hand")
        })?;
        // If the API failed, the gap refuses the plan. The user may leave it out to edit offline.
        ensure!(
            self.group.is_empty() || !matches!(cx.node_group(&self.group), Ok(Some(_))),
            "the cluster has a ConfigMap {}, so add that group's definition to {GROUPS_VARIABLE}",
            self.group
        );
        let group = self
            .obvious_group(cx, definitions)
            .or(options.chosen(CHOICE).filter(|name| *name != LEAVE));
        let group = group.with_context(|| format!("its role is not clear; say which group with `apply --choose {CHOICE}=NAME`, and --limit where they differ"))?;
        Ok(Task::new(
            &self.subject,
            set_host_variable(self.inventory, self.host, NODE_GROUP_VARIABLE, group)?,
        ))
    }

    fn obvious_group<'d>(&self, cx: Cx, definitions: &'d GroupDefinitions) -> Option<&'d str> {
        let group = group_for(cx, self.host, &roles_of(cx, self.host), definitions);
        group.map(|group| group.name.as_str())
    }
}

/// The group that the node already runs with, or the only one that fits the roles and its runtime.
pub fn group_for<'d>(
    cx: Cx,
    host: &InventoryHost,
    roles: &BTreeSet<&str>,
    definitions: &'d GroupDefinitions,
) -> Option<&'d GroupDefinition> {
    let running = cx.host(&host.name).and_then(Host::bootstrap_group);
    if let Some(running) = running.and_then(|name| definitions.get(name)) {
        return Some(running);
    }
    let uses_crio = flag(cx.inventory().ok()?, host, USE_CRIO)?;
    let runtime = if uses_crio { Runtime::Crio } else { Runtime::Docker };
    let fits = |group: &&GroupDefinition| {
        !roles.is_empty() && group.roles() == *roles && group.runtime() == runtime
    };
    definitions.groups.iter().filter(fits).exactly_one().ok()
}

/// The roles that the inventory or the Node object clearly gives the host.
pub fn roles_of(cx: Cx, host: &InventoryHost) -> BTreeSet<&'static str> {
    let old_labels = host.variable(OLD_LABELS).and_then(Variable::structured);
    let old_label = |key: &str| old_labels.as_ref().and_then(|labels| labels.get(key));
    let is_master = host.is_in("masters") || host.is_in("new_masters");
    let is_whole_cluster =
        is_master && cx.inventory().is_ok_and(|it| node_members(it).all(|it| it.name == host.name));
    // The Node only adds roles, and the inventory can be edited while the API is down.
    let node = cx.optional().seen_node(&cx.subject_for(&host.name));
    let has = |role: &&str| {
        let label = format!("{ROLE_LABEL_PREFIX}{role}");
        is_whole_cluster
            || (*role == "master" && is_master)
            || (*role == "infra" && old_label("region").is_some_and(|region| region == "infra"))
            || old_label(&label).is_some_and(|value| *value == true || value == "true")
            || host.is_in(&format!("openstack_{role}_nodes"))
            || node.is_some_and(|node| node.labels.get(&label).is_some_and(|value| value == "true"))
    };
    ["master", "infra", "compute"].into_iter().filter(has).collect()
}

#[cfg(test)]
mod tests {
    use crate::{checks::testing::Case, model::NodeGroup};

    #[test]
    fn an_undefined_group_is_not_replaced_while_its_config_map_may_exist() {
        let mut case = Case::healthy("node-group-missing", "3.11");
        case.make_unreadable::<NodeGroup>();
        case.with_inventory("", "openshift_node_group_name=custom");
        case.is_hindered_by("without node groups");
        case.with_inventory("", "openshift_node_group_name=''");
        assert!(case.finds("has no").ends_with("safe") && case.plan().obstacles.is_empty());
    }
}
