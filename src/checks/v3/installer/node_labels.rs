//! Moves `openshift_node_labels` into node groups: one for each role and set of labels.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::{
    checks::v3::inventory::{
        GROUPS_VARIABLE, GroupDefinition, GroupDefinitions, OLD_LABELS, define_groups, group_for,
        group_name, labels_in, node_members, roles_of, set_host_variable,
    },
    formats::inventory::{InventoryFacts, InventoryHost},
    model::{Cx, Labels, NODE_GROUP_VARIABLE, RELEASES_WITH_NODE_GROUPS, selects},
    plan::Action,
};

const COMPUTE: &str = "compute";
const DEFAULT_COMPUTE_GROUP: &str = "node-config-compute";
const MAX_SUFFIX_LENGTH: usize = 40;

/// The steps after which no node needs the variable.
pub fn move_into_groups(cx: Cx, inventory: &InventoryFacts) -> Result<Vec<Action>> {
    let definitions = GroupDefinitions::of(cx)
        .with_context(|| format!("{GROUPS_VARIABLE} cannot be read, so move the labels by hand"))?;
    let mut groups = Groups { known: &definitions, new: Vec::new(), used: Vec::new() };
    let mut moves = Vec::new();
    for host in node_members(inventory) {
        let Some(variable) = host.variable(OLD_LABELS) else { continue };
        let unclear =
            |what| format!("{} has no readable {what}; move its labels by hand", host.name);
        let labels = labels_in(variable).with_context(|| unclear("dictionary of labels"))?;
        let present = group_name(inventory, host).with_context(|| unclear("node group"))?;
        let base = match present.as_str() {
            "" => group_of_role(cx, host, &definitions),
            name => definitions.get(name),
        };
        let name = groups.name_for(base.with_context(|| unclear("node group"))?, &labels);
        if name != present {
            ensure!(
                running_group(cx, host).is_none_or(|it| it == name),
                "{} runs in a node group without these labels, and has ignored them since 3.10; \
                 add them to that group, or remove them",
                host.name
            );
            moves.extend(set_host_variable(inventory, host, NODE_GROUP_VARIABLE, name)?);
        }
    }
    let mut steps = define_groups(cx, Some(&definitions), groups.to_define())?;
    steps.extend(moves);
    Ok(steps)
}

/// From 3.10 a host that failed refuses the plan. The user may leave the hosts out to edit offline.
fn running_group<'a>(cx: Cx<'a>, host: &InventoryHost) -> Option<&'a str> {
    let host = cx.host(&host.name)?;
    if cx.release().is_none_or(|release| release >= RELEASES_WITH_NODE_GROUPS.first) {
        cx.fact(host, &host.bootstrap).ok()?;
    }
    host.bootstrap_group()
}

/// As in the upgrade to 3.9, a node with no other role is a compute node.
fn group_of_role<'d>(
    cx: Cx,
    host: &InventoryHost,
    definitions: &'d GroupDefinitions,
) -> Option<&'d GroupDefinition> {
    let roles = Some(roles_of(cx, host)).filter(|roles| !roles.is_empty());
    group_for(cx, host, &roles.unwrap_or([COMPUTE].into()), definitions)
}

struct Groups<'d> {
    known: &'d GroupDefinitions<'d>,
    new: Vec<GroupDefinition>,
    /// The known groups that suit a node as they are.
    used: Vec<&'d GroupDefinition>,
}

impl<'d> Groups<'d> {
    fn name_for(&mut self, base: &'d GroupDefinition, labels: &Labels) -> String {
        if selects(labels, &base.labels()) {
            self.used.push(base);
            return base.name.clone();
        }
        let stem = format!("{}-{}", base.name, suffix(labels));
        let mut name = stem.clone();
        for number in 2.. {
            let wanted = base.with_labels(&name, labels);
            match self.known.groups.iter().chain(&self.new).find(|group| group.name == name) {
                Some(group) if *group == wanted => break,
                Some(_) => name = format!("{stem}-{number}"),
                None => {
                    self.new.push(wanted);
                    break;
                }
            }
        }
        name
    }

    /// Defining groups replaces the defaults, so those that nodes have or will get are kept.
    fn to_define(&self) -> impl Iterator<Item = &GroupDefinition> {
        let replaces_defaults = self.known.variable.is_none() && !self.new.is_empty();
        let defaults = self.used.iter().copied().chain(self.known.get(DEFAULT_COMPUTE_GROUP));
        defaults.filter(move |_| replaces_defaults).chain(&self.new)
    }
}

/// A ConfigMap is named after the group, so it keeps to what a DNS label may hold.
fn suffix(labels: &Labels) -> String {
    let parts = labels.iter().flat_map(|(key, value)| [key, value]).filter(|it| *it != "true");
    let words = parts.flat_map(|text| {
        text.rsplit('/').next().unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric())
    });
    let mut suffix = words.filter(|word| !word.is_empty()).join("-").to_lowercase();
    suffix.truncate(MAX_SUFFIX_LENGTH);
    Some(suffix.trim_end_matches('-')).filter(|it| !it.is_empty()).unwrap_or("labelled").to_owned()
}
