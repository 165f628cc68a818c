//! Rewrites a YAML or JSON inventory.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::{EditError, InventoryEdit};
use crate::formats::{
    inventory::{
        error::Flaw,
        pattern::Pattern,
        tree::{Site, sites},
    },
    splice::Splice,
    yaml::{self, Draft, Node},
};

/// A key under `hosts` that stands for a host.
#[derive(Clone)]
struct Entry<'a> {
    group: &'a str,
    /// The path of its `hosts`.
    mapping: Vec<String>,
    key: &'a str,
    is_range: bool,
    node: &'a Node,
}

impl Entry<'_> {
    fn path(&self) -> Result<Vec<String>, Flaw> {
        if self.is_range {
            let message = "a range in YAML is not split automatically; list its hosts one by one";
            return Err(Flaw::new(self.node.line(), message));
        }
        Ok([&self.mapping[..], &[self.key.to_owned()]].concat())
    }
}

/// What an edit does at one path.
enum Change {
    Set(Value),
    Remove,
    Rename(String),
}

struct Tree<'a> {
    sites: Vec<Site<'a>>,
    by_host: HashMap<String, Vec<Entry<'a>>>,
}

pub fn rewrite(edit: &InventoryEdit, text: &str, root: &Node) -> Result<String, EditError> {
    let changes = Tree::new(root).changes(edit)?;
    Ok(changes.into_iter().try_fold(text.to_owned(), |text, (path, change)| match change {
        Change::Set(value) => yaml::set(&text, &path, &value),
        Change::Remove => yaml::remove(&text, &path),
        Change::Rename(name) => yaml::rename(&text, &path, &name),
    })?)
}

/// For many edits of one text. The caller must prove the result.
pub fn splicer<'a>(
    text: &'a str,
    root: &'a Node,
) -> impl Fn(&InventoryEdit) -> Result<Vec<Splice>, EditError> {
    let (tree, draft) = (Tree::new(root), Draft::new(text, root));
    move |edit| {
        let splices = tree.changes(edit)?.into_iter().map(|(path, change)| match change {
            Change::Set(value) => draft.set(&path, &value),
            Change::Remove => draft.rename(&path, None),
            Change::Rename(name) => draft.rename(&path, Some(&name)),
        });
        Ok(splices.try_collect()?)
    }
}

impl<'a> Tree<'a> {
    fn new(root: &'a Node) -> Self {
        let (sites, mut by_host) = (sites(root), HashMap::<_, Vec<_>>::new());
        for site in &sites {
            for (key, node) in site.section("hosts") {
                let Ok(Pattern { hosts, is_range, .. }) = Pattern::parse(key) else { continue };
                let entry = Entry {
                    group: site.group,
                    mapping: join(&site.path, &["hosts"]),
                    key,
                    is_range,
                    node,
                };
                hosts
                    .into_iter()
                    .for_each(|host| by_host.entry(host).or_default().push(entry.clone()));
            }
        }
        Self { sites, by_host }
    }

    fn changes(&self, edit: &InventoryEdit) -> Result<Vec<(Vec<String>, Change)>, EditError> {
        let entries = |host: &str| self.by_host.get(host).into_iter().flatten();
        Ok(match edit {
            InventoryEdit::SetHostVariable { host, name, value } => {
                let entry = entries(host)
                    .max_by_key(|entry| match entry.node.at(&[name]) {
                        Some(definition) => (definition.line(), false, 0),
                        None => (0, !entry.is_range, entry.node.entries().count()),
                    })
                    .ok_or_else(|| EditError::NotListed(host.clone()))?;
                // A later key overrides a range for this one host.
                let key = if entry.is_range { host } else { entry.key };
                vec![(
                    [&entry.mapping[..], &[key.to_owned(), name.clone()]].concat(),
                    Change::Set(value.clone()),
                )]
            }
            InventoryEdit::SetGroupVariable { group, name, value } => {
                vec![(group_path(&self.sites, group, &["vars", name]), Change::Set(value.clone()))]
            }
            InventoryEdit::AddToGroup { host, group } => {
                vec![(group_path(&self.sites, group, &["hosts", host]), Change::Set(Value::Null))]
            }
            InventoryEdit::RemoveFromGroup { host, group } => (entries(host)
                .filter(|entry| entry.group == group))
            .map(|entry| entry.path().map(|path| (path, Change::Remove)))
            .try_collect()?,
            InventoryEdit::RenameHost { from, to } => entries(from)
                .map(|entry| {
                    entry.path().map(|path| (path, Change::Rename(entry.key.replacen(from, to, 1))))
                })
                .try_collect()?,
        })
    }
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
