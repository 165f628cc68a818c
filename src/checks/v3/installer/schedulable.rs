//! The labels of the nodes that take pods: those they have, and those the installer gives them.

use crate::{
    checks::v3::inventory::{GroupDefinitions, OLD_LABELS, group_name, labels_in, node_members},
    formats::inventory::InventoryHost,
    model::{
        Cx, Labels, NODE_GROUP_VARIABLE, Node, RELEASES_WITH_NODE_GROUPS, ROLE_LABEL_PREFIX,
        Release, Releases,
    },
};

pub const SCHEDULABLE: &str = "openshift_schedulable";
/// From then on the installer labels nodes by role, and masters take pods.
const ROLES_FROM: Release = Release::new(3, 9);

/// `None` if there is no node at all, or one whose labels cannot be known.
pub fn labels(cx: Cx) -> Option<Vec<Labels>> {
    let releases = cx.releases_at_stake()?;
    let definitions = GroupDefinitions::of(cx);
    let members = cx.inventory().ok().into_iter().flat_map(node_members);
    let hosts = match cx.seen::<Node>().next() {
        Some(_) => members.collect(),
        None => InventoryHost::distinct(members, |name| {
            [NODE_GROUP_VARIABLE, OLD_LABELS, SCHEDULABLE].contains(&name)
        }),
    };
    let is_empty = hosts.is_empty() && cx.seen::<Node>().next().is_none();
    let live = cx.seen::<Node>().filter(|node| !node.unschedulable);
    let mut all: Vec<_> = live.map(|node| node.labels.clone()).collect();
    for host in hosts {
        let node = cx.seen_node(&cx.subject_for(&host.name));
        let by_default = !host.is_in("masters") || releases.last >= ROLES_FROM;
        let by_inventory = host.variable(SCHEDULABLE).map_or(Some(by_default), |it| it.as_bool());
        if node.map_or(by_inventory?, |node| !node.unschedulable) {
            let mut labels = node.map(|node| node.labels.clone()).unwrap_or_default();
            labels.extend(installed(cx, host, releases, definitions.as_ref())?);
            all.push(labels);
        }
    }
    (!is_empty).then_some(all)
}

/// An upgrade adds labels, and takes none away.
fn installed(
    cx: Cx,
    host: &InventoryHost,
    releases: Releases,
    definitions: Option<&GroupDefinitions>,
) -> Option<Labels> {
    let inventory = cx.inventory().ok()?;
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
