//! The content of one file without its layout, so that an edit's effect can be checked.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{EditError, InventoryEdit};
use crate::formats::inventory::{
    load,
    model::{Inventory, Variables},
};

#[derive(Clone, Default)]
pub struct Meaning {
    /// By host and name.
    pub host_variables: BTreeMap<(String, String), Value>,
    pub group_variables: BTreeMap<(String, String), Value>,
    /// Each group's own hosts, in order: the installer gives the first master a special role.
    hosts: BTreeMap<String, Vec<String>>,
    children: BTreeMap<String, Vec<String>>,
}

impl Meaning {
    pub fn of(path: &str, text: &str) -> Result<Self, EditError> {
        let mut inventory = Inventory::new();
        // A group that this file leaves undefined may be defined in another.
        load::read_static(&mut inventory, &path.into(), text)?;
        let mut meaning = Self::default();
        for (name, host) in &inventory.hosts {
            meaning.host_variables.extend(owned_by(name, &host.variables));
        }
        for (name, group) in &inventory.groups {
            meaning.group_variables.extend(owned_by(name, &group.variables));
            let hosts = group.hosts.iter().map(|&host| inventory.host_name(host).to_owned());
            meaning.hosts.insert(name.clone(), hosts.collect());
            let children =
                group.children.iter().map(|&child| inventory.group_name(child).to_owned());
            meaning.children.insert(name.clone(), children.collect());
        }
        Ok(meaning)
    }

    pub fn lists(&self, host: &str) -> bool {
        self.hosts.values().flatten().any(|name| name == host)
    }

    /// The expected content of the file after the edit.
    pub fn after(&self, edit: &InventoryEdit) -> Result<Self, EditError> {
        let mut next = self.clone();
        match edit.clone() {
            InventoryEdit::SetHostVariable { host, .. } if !self.lists(&host) => {
                return Err(EditError::NotListed(host));
            }
            InventoryEdit::SetHostVariable { host, name, value } => {
                next.host_variables.insert((host, name), value);
            }
            InventoryEdit::SetGroupVariable { group, name, value } => {
                next.group_variables.insert((group, name), value);
            }
            InventoryEdit::RemoveFromGroup { host, group } => {
                next.hosts.entry(group).or_default().retain(|name| *name != host);
                let has_variables = self.host_variables.keys().any(|(owner, _)| *owner == host);
                if has_variables && !next.lists(&host) {
                    next.hosts.entry("ungrouped".to_owned()).or_default().push(host);
                }
            }
            InventoryEdit::AddToGroup { host, group } => {
                let hosts = next.hosts.entry(group).or_default();
                if !hosts.contains(&host) {
                    hosts.push(host);
                }
            }
            InventoryEdit::RenameHost { from, to } => {
                if from != to && self.lists(&from) && self.lists(&to) {
                    return Err(EditError::NameTaken(to));
                }
                let rename = |host: &String| {
                    if *host == from { to.clone() } else { host.clone() }
                };
                for host in next.hosts.values_mut().flatten() {
                    *host = rename(host);
                }
                let variables = next.host_variables.into_iter();
                next.host_variables =
                    variables.map(|((host, name), value)| ((rename(&host), name), value)).collect();
            }
        }
        Ok(next)
    }
}

/// An empty group equals a missing group.
impl PartialEq for Meaning {
    fn eq(&self, other: &Self) -> bool {
        fn non_empty(
            lists: &BTreeMap<String, Vec<String>>,
        ) -> impl Iterator<Item = (&String, &Vec<String>)> {
            lists.iter().filter(|(_, list)| !list.is_empty())
        }
        self.host_variables == other.host_variables
            && self.group_variables == other.group_variables
            && non_empty(&self.hosts).eq(non_empty(&other.hosts))
            && non_empty(&self.children).eq(non_empty(&other.children))
    }
}

fn owned_by(owner: &str, variables: &Variables) -> impl Iterator<Item = ((String, String), Value)> {
    variables
        .iter()
        .map(|(name, definition)| ((owner.to_owned(), name.clone()), definition.value.clone()))
}
