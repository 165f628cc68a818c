//! The content of one file without its layout, so that an edit's effect can be checked.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::{EditError, InventoryEdit};
use crate::formats::inventory::{
    load,
    model::{Inventory, Variables},
};

#[derive(Default)]
pub struct Meaning {
    /// By host and name.
    pub host_variables: BTreeMap<(String, String), Value>,
    pub group_variables: BTreeMap<(String, String), Value>,
    /// Each group's own hosts, in order: the installer gives the first master a special role.
    hosts: BTreeMap<String, IndexSet<String>>,
    children: BTreeMap<String, IndexSet<String>>,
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
        self.hosts.values().any(|hosts| hosts.contains(host))
    }

    /// Changes it as the edit should change the file. Returns false if that is so already.
    pub fn apply(&mut self, edit: &InventoryEdit) -> Result<bool, EditError> {
        Ok(match edit.clone() {
            InventoryEdit::SetHostVariable { host, .. } if !self.lists(&host) => {
                return Err(EditError::NotListed(host));
            }
            InventoryEdit::SetHostVariable { host, name, value } => {
                self.host_variables.insert((host, name), value.clone()) != Some(value)
            }
            InventoryEdit::SetGroupVariable { group, name, value } => {
                self.group_variables.insert((group, name), value.clone()) != Some(value)
            }
            InventoryEdit::RemoveFromGroup { host, group } => {
                let was_listed = self.hosts.entry(group).or_default().shift_remove(&host);
                if self.variables_of(&host).next().is_some() && !self.lists(&host) {
                    self.hosts.entry("ungrouped".to_owned()).or_default().insert(host);
                }
                was_listed
            }
            InventoryEdit::AddToGroup { host, group } => {
                self.hosts.entry(group).or_default().insert(host)
            }
            InventoryEdit::RenameHost { from, to } if from == to || !self.lists(&from) => false,
            InventoryEdit::RenameHost { to, .. } if self.lists(&to) => {
                return Err(EditError::NameTaken(to));
            }
            InventoryEdit::RenameHost { from, to } => {
                for hosts in self.hosts.values_mut() {
                    hosts.get_index_of(&from).map(|at| hosts.replace_index(at, to.clone()));
                }
                for key in Vec::from_iter(self.variables_of(&from).cloned()) {
                    let value = self.host_variables.remove(&key).unwrap_or_default();
                    self.host_variables.insert((to.clone(), key.1), value);
                }
                true
            }
        })
    }

    fn variables_of(&self, host: &str) -> impl Iterator<Item = &(String, String)> {
        let from_first = self.host_variables.range((host.to_owned(), String::new())..);
        from_first.map(|(key, _)| key).take_while(move |(owner, _)| owner == host)
    }
}

/// An empty group equals a missing group.
impl PartialEq for Meaning {
    fn eq(&self, other: &Self) -> bool {
        fn members(
            lists: &BTreeMap<String, IndexSet<String>>,
        ) -> impl Iterator<Item = (&String, &String)> {
            lists.iter().flat_map(|(group, list)| list.iter().map(move |member| (group, member)))
        }
        self.host_variables == other.host_variables
            && self.group_variables == other.group_variables
            && members(&self.hosts).eq(members(&other.hosts))
            && members(&self.children).eq(members(&other.children))
    }
}

fn owned_by(owner: &str, variables: &Variables) -> impl Iterator<Item = ((String, String), Value)> {
    variables
        .iter()
        .map(|(name, definition)| ((owner.to_owned(), name.clone()), definition.value.clone()))
}
