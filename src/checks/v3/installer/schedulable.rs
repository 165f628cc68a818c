//! The labels of the nodes that take pods: those they have, and those the installer gives them.

use crate::{
    checks::v3::inventory::{GroupDefinitions, OLD_LABELS, group_name, labels_in, node_members},
    formats::inventory::InventoryHost,
    model::{
        Facts, Labels, NODE_GROUP_VARIABLE, RELEASES_WITH_NODE_GROUPS, ROLE_LABEL_PREFIX, Release,
        Releases,
    },
};

pub const SCHEDULABLE: &str = "openshift_schedulable";
/// From then on the installer labels nodes by role, and masters take pods.
const ROLES_FROM: Release = Release::new(3, 9);

/// `None` if there is no node at all, or one whose labels cannot be known.
pub fn labels(facts: &Facts) -> Option<Vec<Labels>> {
    let releases = facts.releases_at_stake()?;
    let definitions = GroupDefinitions::of(facts);
    let members = facts.inventory.known().into_iter().flat_map(node_members);
    let hosts = match facts.cluster.nodes.known() {
        Some(_) => members.collect(),
        None => InventoryHost::distinct(members, |name| {
            [NODE_GROUP_VARIABLE, OLD_LABELS, SCHEDULABLE].contains(&name)
        }),
    };
    let is_empty = hosts.is_empty() && facts.cluster.all_nodes().next().is_none();
    let live = facts.cluster.all_nodes().filter(|node| !node.unschedulable);
    let mut all: Vec<_> = live.map(|node| node.labels.clone()).collect();
    for host in hosts {
        let node = facts.cluster.node(&facts.subject_for(&host.name));
        let by_default = !host.is_in("masters") || releases.last >= ROLES_FROM;
        let by_inventory = host.variable(SCHEDULABLE).map_or(Some(by_default), |it| it.as_bool());
        if node.map_or(by_inventory?, |node| !node.unschedulable) {
            let mut labels = node.map(|node| node.labels.clone()).unwrap_or_default();
            labels.extend(installed(facts, host, releases, definitions.as_ref())?);
            all.push(labels);
        }
    }
    (!is_empty).then_some(all)
}

/// An upgrade adds labels, and takes none away.
fn installed(
    facts: &Facts,
    host: &InventoryHost,
    releases: Releases,
    definitions: Option<&GroupDefinitions>,
) -> Option<Labels> {
    let inventory = facts.inventory.known()?;
    let mut labels = Labels::new();
    if releases.first < RELEASES_WITH_NODE_GROUPS.first {
        labels = match host.variable(OLD_LABELS) {
            Some(variable) => labels_in(variable)?,
            None => inventory.vaulted_file(&host.name).is_none().then(Labels::new)?,
        };
    }
    if releases.last >= RELEASES_WITH_NODE_GROUPS.first {
        labels.extend(definitions?.get(&group_name(inventory, host)?)?.labels());
    } else if releases.last >= ROLES_FROM {
        let is_infra = labels.get("region").is_some_and(|region| region == "infra");
        let is_alone = node_members(inventory).all(|node| node.is_in("masters"));
        let is_master = host.is_in("masters");
        let roles = [("master", is_master), ("compute", is_alone || !(is_master || is_infra))];
        let roles = roles.into_iter().filter(|(_, has_it)| *has_it);
        labels.extend(roles.map(|(role, _)| (format!("{ROLE_LABEL_PREFIX}{role}"), "true".into())));
    }
    Some(labels)
}
