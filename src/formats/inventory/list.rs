//! The inventory in the form of `ansible-inventory --list`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::model::{ALL, Inventory};
use crate::formats::mask;

impl Inventory {
    /// Secrets are masked, and templates are left as written, as Ansible leaves them.
    pub fn list(&self) -> Value {
        let mut list = Map::new();
        for (index, (name, group)) in self.groups.iter().enumerate() {
            let mut entry = Map::new();
            if !group.children.is_empty() {
                let children = group.children.iter().map(|&child| self.group_name(child));
                entry.insert("children".into(), children.collect());
            }
            if !group.hosts.is_empty() && index != ALL {
                let hosts = group.hosts.iter().map(|&host| self.host_name(host));
                entry.insert("hosts".into(), hosts.collect());
            }
            if !entry.is_empty() {
                list.insert(name.clone(), entry.into());
            }
        }
        list.insert("_meta".into(), Value::from_iter([("hostvars", self.hostvars())]));
        list.sort_keys();
        list.into()
    }

    fn hostvars(&self) -> Value {
        let mut masked = HashMap::new();
        let mut hostvars = Map::new();
        for (index, host) in self.hosts.keys().enumerate() {
            let layers = self.host_layers(index);
            let winners: BTreeMap<_, _> = layers.iter().flat_map(|layer| layer.variables).collect();
            let variables = winners.into_iter().map(|(name, definition)| {
                let value = masked
                    .entry(Arc::as_ptr(definition))
                    .or_insert_with(|| mask::value(name, &definition.value));
                (name, value.clone())
            });
            if !layers.is_empty() {
                hostvars.insert(host.clone(), variables.collect());
            }
        }
        hostvars.sort_keys();
        hostvars.into()
    }
}
