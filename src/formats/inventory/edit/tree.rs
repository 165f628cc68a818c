//! Rewrites a YAML or JSON inventory.

use serde_json::Value;

use super::{EditError, InventoryEdit};
use crate::formats::{
    inventory::{
        error::Flaw,
        pattern::Pattern,
        tree::{Site, sites},
    },
    yaml::{self, Node},
};

/// A key under `hosts` that stands for the host being edited.
struct Entry<'a> {
    site: &'a Site<'a>,
    pattern: Pattern,
    node: &'a Node,
}

impl Entry<'_> {
    fn path(&self) -> Result<Vec<String>, Flaw> {
        if self.pattern.is_range {
            let message = "a range in YAML is not split automatically; list its hosts one by one";
            return Err(Flaw::new(self.node.line(), message));
        }
        Ok(join(&self.site.path, &["hosts", &self.pattern.text]))
    }
}

pub fn rewrite(edit: &InventoryEdit, text: &str, root: &Node) -> Result<String, EditError> {
    let sites = sites(root);
    let mut text = text.to_owned();
    match edit {
        InventoryEdit::SetHostVariable { host, name, value } => {
            let entry = entries(&sites, host)
                .max_by_key(|entry| match entry.node.at(&[name]) {
                    Some(definition) => (definition.line(), false, 0),
                    None => (0, !entry.pattern.is_range, entry.node.entries().count()),
                })
                .ok_or_else(|| EditError::NotListed(host.clone()))?;
            // A later key overrides a range for this one host.
            let key = if entry.pattern.is_range { host } else { &entry.pattern.text };
            text = yaml::set(&text, &join(&entry.site.path, &["hosts", key, name]), value)?;
        }
        InventoryEdit::SetGroupVariable { group, name, value } => {
            text = yaml::set(&text, &group_path(&sites, group, &["vars", name]), value)?;
        }
        InventoryEdit::AddToGroup { host, group } => {
            text = yaml::set(&text, &group_path(&sites, group, &["hosts", host]), &Value::Null)?;
        }
        InventoryEdit::RemoveFromGroup { host, group } => {
            for entry in entries(&sites, host).filter(|entry| entry.site.group == group) {
                text = yaml::remove(&text, &entry.path()?)?;
            }
        }
        InventoryEdit::RenameHost { from, to } => {
            for entry in entries(&sites, from) {
                text =
                    yaml::rename(&text, &entry.path()?, &entry.pattern.text.replacen(from, to, 1))?;
            }
        }
    }
    Ok(text)
}

fn entries<'a>(sites: &'a [Site<'a>], host: &'a str) -> impl Iterator<Item = Entry<'a>> {
    sites.iter().flat_map(move |site| {
        site.section("hosts").filter_map(move |(key, node)| {
            let pattern = Pattern::parse(key).ok().filter(|pattern| pattern.lists(host))?;
            Some(Entry { site, pattern, node })
        })
    })
}

/// The path to `keys` in the last of the group's definitions that has the most of them.
fn group_path(sites: &[Site], group: &str, keys: &[&str]) -> Vec<String> {
    let reach = |site: &&Site| {
        (1..=keys.len()).filter(|&length| site.node.at(&keys[..length]).is_some()).count()
    };
    let site = sites.iter().filter(|site| site.group == group).max_by_key(reach);
    join(site.map_or(&[group], |site| &site.path), keys)
}

fn join(path: &[&str], keys: &[&str]) -> Vec<String> {
    path.iter().chain(keys).map(|&key| key.to_owned()).collect()
}
