//! YAML and JSON inventories.

use std::path::Path;
use std::sync::Arc;

use super::{
    Location,
    error::Flaw,
    model::{Definition, Inventory, Variables},
    pattern::Pattern,
};
use crate::formats::yaml::{self, Node};

/// The document, if the file is to be read as YAML and not as INI.
///
/// Ansible tries one and then the other. Where both fail, the error that helps is the one for
/// the format that the text resembles.
pub fn recognise(file: &str, text: &str) -> Result<Option<Node>, Flaw> {
    let extension = Path::new(file).extension();
    if extension
        .is_some_and(|extension| !["yml", "yaml", "json"].iter().any(|known| extension == *known))
    {
        return Ok(None);
    }
    match yaml::parse(text) {
        Ok(root) => Ok(Some(root).filter(Node::is_mapping)),
        Err(error) if resembles_yaml(text) => Err(error.into()),
        Err(_) => Ok(None),
    }
}

fn resembles_yaml(text: &str) -> bool {
    let mut words = text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    let first = words.find(|word| !word.starts_with('#')).unwrap_or_default();
    first == "---" || first.ends_with(':') || first.starts_with('{') && !first.starts_with("{{")
}

/// One of the places where a document defines a group.
pub struct Site<'a> {
    pub group: &'a str,
    pub path: Vec<&'a str>,
    pub node: &'a Node,
}

impl<'a> Site<'a> {
    /// The entries of `hosts`, `vars` or `children`.
    pub fn section(&self, name: &str) -> impl Iterator<Item = (&'a str, &'a Node)> + use<'a> {
        self.node.at(&[name]).into_iter().flat_map(Node::entries)
    }

    pub fn below(&self, keys: &[&'a str]) -> Vec<&'a str> {
        [&self.path, keys].concat()
    }
}

/// Every group definition, parents before their children.
pub fn sites(root: &Node) -> Vec<Site<'_>> {
    fn visit<'a>(parent: &'a Node, path: &[&'a str], sites: &mut Vec<Site<'a>>) {
        for (group, node) in parent.entries() {
            let site = Site { group, path: [path, &[group]].concat(), node };
            let below = site.below(&["children"]);
            sites.push(site);
            if let Some(children) = node.at(&["children"]) {
                visit(children, &below, sites);
            }
        }
    }
    let mut sites = Vec::new();
    visit(root, &[], &mut sites);
    sites
}

pub fn variables(file: &Arc<str>, mapping: &Node) -> Variables {
    let define = |node: &Node| Definition::new(node.to_json(), Location::new(file, node.line()));
    mapping.entries().map(|(name, node)| (name.to_owned(), define(node))).collect()
}

pub fn read(inventory: &mut Inventory, file: &Arc<str>, root: &Node) -> Result<(), Flaw> {
    for (name, node) in root.entries() {
        // Ansible skips anything else with a warning.
        if node.is_mapping() || node.is_null() {
            read_group(inventory, file, name, node)?;
        }
    }
    Ok(())
}

fn read_group(
    inventory: &mut Inventory,
    file: &Arc<str>,
    name: &str,
    node: &Node,
) -> Result<usize, Flaw> {
    let group = inventory.add_group(name, file);
    let is_known = |(key, _): &(&str, _)| ["hosts", "vars", "children"].contains(key);
    for (key, section) in node.entries().filter(is_known) {
        // A single string means a mapping with that one key.
        let null = yaml::parse("")?;
        let lone = section.as_str().map(|name| (name, &null, section.line()));
        if lone.is_none() && !section.is_mapping() && !section.is_null() {
            let message =
                format!("`{key}` must be a mapping; write each entry as `name:`, without a dash");
            return Err(Flaw::new(section.line(), message));
        }
        let entries = section.entries().map(|(entry, value)| (entry, value, value.line()));
        for (entry, value, line) in entries.chain(lone) {
            let at = Location::new(file, line);
            let outcome = match key {
                "hosts" => read_hosts(inventory, group, entry, value, &at),
                "vars" => inventory.set_variable(name, entry, Definition::new(value.to_json(), at)),
                _ if value.is_mapping()
                    || value.is_null()
                    || inventory.groups.contains_key(entry) =>
                {
                    let child = read_group(inventory, file, entry, value)?;
                    inventory.add_child(group, child)
                }
                _ => Err("a group must be a mapping; put its hosts under `hosts:`".into()),
            };
            outcome.map_err(|message| Flaw::new(line, message))?;
        }
    }
    Ok(group)
}

fn read_hosts(
    inventory: &mut Inventory,
    group: usize,
    pattern: &str,
    node: &Node,
    at: &Location,
) -> Result<(), String> {
    if !node.is_mapping() && !node.is_null() && node.as_str() != Some("") {
        return Err(
            "a host's variables must be a mapping; write each as `name: value` below it".into()
        );
    }
    inventory.add_hosts(group, &Pattern::parse(pattern)?, at, &variables(&at.file, node))
}
