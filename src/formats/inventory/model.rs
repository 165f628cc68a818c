//! Hosts, groups and variables, and the order in which variables override each other.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde_json::Value;

use super::{Listing, Location, Scope, SyntaxError, pattern::Pattern};

const MAX_GROUP_DEPTH: usize = 100;
const MAX_LISTINGS: usize = 200_000;
const MAX_ASSIGNMENTS: usize = 2_000_000;

pub const ALL: usize = 0;
const UNGROUPED: usize = 1;

/// A loaded inventory. It holds secrets, so it has no `Debug`.
pub struct Inventory {
    pub(super) hosts: IndexMap<String, Host>,
    pub(super) groups: IndexMap<String, Group>,
    pub(super) files: IndexMap<Arc<str>, Content>,
    pub(super) doubts: Vec<SyntaxError>,
    listings: usize,
    assignments: usize,
}

/// The format that was detected in a file.
pub enum Content {
    Ini(String),
    Tree(crate::formats::yaml::Node),
    Variables(crate::formats::yaml::Node),
    Dynamic,
    Vaulted,
}

#[derive(Default)]
pub struct Host {
    pub listings: Vec<Listing>,
    /// The groups that list the host directly.
    pub groups: Vec<usize>,
    pub variables: Variables,
    pub vars_files: Vec<VarsFile>,
    /// Its files and folders directly in `host_vars`.
    pub vars_paths: Vec<String>,
}

#[derive(Default)]
pub struct Group {
    pub hosts: IndexSet<usize>,
    pub children: IndexSet<usize>,
    pub variables: Variables,
    pub vars_files: Vec<VarsFile>,
    /// The sources that declare it.
    pub files: IndexSet<Arc<str>>,
    parents: Vec<usize>,
    depth: usize,
    priority: Option<i64>,
}

pub struct VarsFile {
    /// The index of the `-i` source that it belongs to.
    pub source: usize,
    pub file: Arc<str>,
    pub variables: Variables,
}

pub type Variables = IndexMap<String, Arc<Definition>>;

pub struct Definition {
    pub value: Value,
    pub at: Location,
    /// How it is written, where that is a line of an INI file.
    pub spelling: Option<Spelling>,
}

pub struct Spelling {
    /// The host pattern, on a host line.
    pub pattern: Option<String>,
    pub assignment: String,
}

impl Definition {
    pub fn new(value: Value, at: Location) -> Arc<Self> {
        let spelling = None;
        Arc::new(Self { value, at, spelling })
    }
}

/// The variables that one host or group gets from one kind of place.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub variables: &'a Variables,
    owner: &'a str,
    scope: fn(String) -> Scope,
}

impl Layer<'_> {
    pub fn scope(&self) -> Scope {
        (self.scope)(self.owner.to_owned())
    }
}

/// The definition that takes effect. The layers are in order of rising precedence.
pub fn find<'a>(layers: &[Layer<'a>], name: &str) -> Option<(Layer<'a>, &'a Definition)> {
    let mut strongest_first = layers.iter().rev();
    strongest_first.find_map(|layer| Some((*layer, &**layer.variables.get(name)?)))
}

pub fn check_listings(count: usize) -> Result<(), String> {
    if count > MAX_LISTINGS {
        return Err(format!("hosts are listed more than {MAX_LISTINGS} times; check the ranges"));
    }
    Ok(())
}

impl Inventory {
    pub(super) fn new() -> Self {
        let mut inventory = Self {
            hosts: IndexMap::new(),
            groups: ["all", "ungrouped"].map(|name| (name.to_owned(), Group::default())).into(),
            files: IndexMap::new(),
            doubts: Vec::new(),
            listings: 0,
            assignments: 0,
        };
        inventory.groups[ALL].children.insert(UNGROUPED);
        inventory.groups[UNGROUPED].parents.push(ALL);
        inventory.groups[UNGROUPED].depth = 1;
        inventory
    }

    pub(super) fn add_group(&mut self, name: &str, file: &Arc<str>) -> usize {
        let entry = self.groups.entry(name.to_owned());
        let index = entry.index();
        entry.or_default().files.insert(Arc::clone(file));
        index
    }

    pub(super) fn add_child(&mut self, parent: usize, child: usize) -> Result<(), String> {
        if !self.groups[parent].children.insert(child) {
            return Ok(());
        }
        self.groups[child].parents.push(parent);
        let mut pending = vec![(child, self.groups[parent].depth + 1)];
        while let Some((index, depth)) = pending.pop() {
            if index == parent {
                let name = self.group_name(parent);
                return Err(format!(
                    "group `{name}` would contain itself; break the loop of children"
                ));
            }
            if depth > MAX_GROUP_DEPTH {
                return Err(format!(
                    "groups are nested more than {MAX_GROUP_DEPTH} deep; flatten them"
                ));
            }
            let group = &mut self.groups[index];
            if group.depth < depth {
                group.depth = depth;
                pending.extend(group.children.iter().map(|&child| (child, depth + 1)));
            }
        }
        Ok(())
    }

    pub(super) fn add_hosts(
        &mut self,
        group: usize,
        pattern: &Pattern,
        at: &Location,
        variables: &Variables,
    ) -> Result<(), String> {
        self.listings += pattern.hosts.len();
        check_listings(self.listings)?;
        self.assignments += pattern.hosts.len() * variables.len();
        if self.assignments > MAX_ASSIGNMENTS {
            return Err(format!(
                "hosts are given more than {MAX_ASSIGNMENTS} variables; give them to a group"
            ));
        }
        for name in &pattern.hosts {
            let listing = Listing {
                group: self.group_name(group).to_owned(),
                at: at.clone(),
                text: pattern.text.clone(),
                in_range: pattern.is_range,
                dynamic: matches!(self.files.get(&at.file), Some(Content::Dynamic)),
            };
            let entry = self.hosts.entry(name.clone());
            let index = entry.index();
            let host = entry.or_default();
            // Ansible takes a port only from the line that introduces the host.
            if let (Some(port @ 1..), []) = (pattern.port, &host.listings[..]) {
                let port = Definition::new(port.into(), at.clone());
                host.variables.insert("ansible_port".to_owned(), port);
            }
            host.listings.push(listing);
            if self.groups[group].hosts.insert(index) {
                host.groups.push(group);
            }
            for (variable, definition) in variables {
                self.set_variable(name, variable, Arc::clone(definition))?;
            }
        }
        Ok(())
    }

    /// Where a group and a host share a name, Ansible gives the variable to the group.
    pub(super) fn set_variable(
        &mut self,
        owner: &str,
        name: &str,
        definition: Arc<Definition>,
    ) -> Result<(), String> {
        if let Some(group) = self.groups.get_mut(owner) {
            if name == "ansible_group_priority" {
                let value = &definition.value;
                let priority = value.as_i64().or_else(|| value.as_str()?.parse().ok());
                group.priority =
                    Some(priority.ok_or("make ansible_group_priority a whole number")?);
            } else {
                group.variables.insert(name.to_owned(), definition);
            }
        } else if let Some(host) = self.hosts.get_mut(owner) {
            host.variables.insert(name.to_owned(), definition);
        }
        Ok(())
    }

    /// Puts top groups under `all`, and exactly the hosts with no other group in `ungrouped`.
    pub(super) fn reconcile(&mut self) -> Result<(), String> {
        for index in UNGROUPED..self.groups.len() {
            if self.groups[index].parents.is_empty() {
                self.add_child(ALL, index)?;
            }
        }
        let mut ungrouped = std::mem::take(&mut self.groups[UNGROUPED].hosts);
        for (index, host) in self.hosts.values_mut().enumerate() {
            host.groups.retain(|&group| group != UNGROUPED);
            if host.groups.iter().all(|&group| group == ALL) {
                host.groups.push(UNGROUPED);
                ungrouped.insert(index);
            }
        }
        ungrouped.retain(|&host| self.hosts[host].groups.contains(&UNGROUPED));
        self.groups[UNGROUPED].hosts = ungrouped;
        Ok(())
    }

    pub(super) fn group_name(&self, index: usize) -> &str {
        self.groups.get_index(index).map_or("", |(name, _)| name)
    }

    pub(super) fn host_name(&self, index: usize) -> &str {
        self.hosts.get_index(index).map_or("", |(name, _)| name)
    }

    /// The hosts of a group and of its descendants, nearest first.
    pub(super) fn members(&self, group: usize) -> Vec<usize> {
        let family = self.reachable(&[group], |group| group.children.iter());
        let hosts = family.iter().flat_map(|&group| &self.groups[group].hosts);
        hosts.copied().unique().collect()
    }

    /// The given groups and their ancestors, lowest precedence first.
    pub(super) fn lineage(&self, groups: &[usize]) -> Vec<usize> {
        let mut lineage = Vec::from_iter(self.reachable(groups, |group| group.parents.iter()));
        lineage.sort_by_key(|&index| {
            let group = &self.groups[index];
            (group.depth, group.priority.unwrap_or(1), self.group_name(index))
        });
        lineage
    }

    fn reachable<'a, I: Iterator<Item = &'a usize>>(
        &'a self,
        start: &[usize],
        next: impl Fn(&'a Group) -> I,
    ) -> IndexSet<usize> {
        let mut reached: IndexSet<usize> = start.iter().copied().collect();
        let mut visited = 0;
        while let Some(&group) = reached.get_index(visited) {
            reached.extend(next(&self.groups[group]));
            visited += 1;
        }
        reached
    }

    /// Lowest precedence first. Any `group_vars` file overrides group variables in the inventory
    /// file.
    pub(super) fn group_layers(&self, lineage: &[usize]) -> Vec<Layer<'_>> {
        let layer = |index, variables| Layer {
            variables,
            owner: self.group_name(index),
            scope: Scope::Group,
        };
        let inline = lineage.iter().map(|&index| layer(index, &self.groups[index].variables));
        let files = lineage
            .iter()
            .flat_map(|&index| self.groups[index].vars_files.iter().map(move |file| (index, file)))
            .sorted_by_key(|&(index, file)| (index != ALL, file.source))
            .map(|(index, file)| layer(index, &file.variables));
        inline.chain(files).collect()
    }

    /// All the variables that apply to a host, lowest precedence first.
    pub(super) fn host_layers(&self, index: usize) -> Vec<Layer<'_>> {
        let host = &self.hosts[index];
        let files = host.vars_files.iter().map(|file| &file.variables);
        let own = std::iter::once(&host.variables).chain(files).map(|variables| Layer {
            variables,
            owner: self.host_name(index),
            scope: Scope::Host,
        });
        let mut layers = self.group_layers(&self.lineage(&host.groups));
        layers.extend(own);
        layers.retain(|layer| !layer.variables.is_empty());
        layers
    }
}
