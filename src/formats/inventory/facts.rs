//! What checks and snapshots know of an inventory: plain data, free of secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::{Location, Outline, SyntaxError};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct InventoryFacts {
    /// The variables that were collected.
    pub(super) wanted: Vec<String>,
    /// The variables whose outlines were collected.
    #[serde(default)]
    pub(super) outlined: Vec<String>,
    /// The collected variables that a template mentions.
    #[serde(default)]
    pub(super) referenced: BTreeSet<String>,
    pub(super) files: BTreeMap<Arc<str>, FileFacts>,
    pub(super) groups: IndexMap<String, GroupFacts>,
    pub(super) profiles: Vec<Arc<Profile>>,
    pub(super) hosts: IndexMap<String, InventoryHost>,
    pub(super) doubts: Vec<SyntaxError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FileFacts {
    Excerpt(Vec<(usize, String)>),
    Dynamic,
    Vaulted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GroupFacts {
    pub members: Vec<String>,
    /// The group and its ancestors, lowest precedence first.
    pub lineage: Vec<String>,
    pub variables: BTreeMap<String, Variable>,
    /// The sources that declare it.
    pub files: Vec<Arc<str>>,
    pub vars_files: Vec<Arc<str>>,
}

/// What hosts of the same groups have in common, stored once for all of them.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    pub groups: Vec<String>,
    pub variables: BTreeMap<String, Variable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InventoryHost {
    #[serde(skip)]
    pub name: String,
    pub(super) profile: usize,
    #[serde(skip)]
    pub(super) shared: Arc<Profile>,
    /// Those that differ from the profile's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) variables: BTreeMap<String, Variable>,
    pub(super) listings: Vec<Listing>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) vars_paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) vars_files: Vec<Arc<str>>,
}

/// A place that puts a host directly in a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub group: String,
    pub at: Location,
    /// The line, masked and cut down to the collected variables.
    pub text: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_range: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dynamic: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// `None` if it needs a lookup, a vault, or a name that the inventory does not define.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub value: Option<Value>,
    /// Set only if a check asked for the outline. If no check asked for the value, `value` is
    /// `None`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<Outline>,
    pub at: Location,
    /// Its line, masked and cut down to this variable.
    pub text: String,
    pub scope: Scope,
}

/// The host or group that a variable is set on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Host(String),
    Group(String),
}

/// Distinguishes a known null from an unknown value.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Serialize for InventoryFacts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// Gives each host back its name and its profile, which are stored only once.
impl<'de> Deserialize<'de> for InventoryFacts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut facts = Self::deserialize(deserializer)?;
        for (name, host) in &mut facts.hosts {
            let profile = facts.profiles.get(host.profile).cloned();
            host.shared =
                profile.ok_or_else(|| de::Error::custom("a host's profile is missing"))?;
            host.name.clone_from(name);
        }
        Ok(facts)
    }
}

impl InventoryFacts {
    pub fn hosts(&self) -> impl Iterator<Item = &InventoryHost> {
        self.hosts.values()
    }

    pub fn host(&self, name: &str) -> Option<&InventoryHost> {
        self.hosts.get(name)
    }

    /// The hosts of a group and of its descendants, in Ansible's order.
    pub fn members<'a>(&'a self, group: &str) -> impl Iterator<Item = &'a InventoryHost> + use<'a> {
        let members = self.groups.get(group).into_iter().flat_map(|group| &group.members);
        members.filter_map(|name| self.host(name))
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    /// Whether `group` is `ancestor` or one of its descendants.
    pub fn is_within(&self, group: &str, ancestor: &str) -> bool {
        self.groups
            .get(group)
            .is_some_and(|group| group.lineage.iter().any(|name| name == ancestor))
    }

    /// The variable as a host that is only in this group would see it.
    pub fn group_variable(&self, group: &str, name: &str) -> Option<&Variable> {
        let lineage = self.groups.get(group)?.lineage.iter();
        lineage
            .filter_map(|group| self.groups.get(group))
            .filter_map(|group| Some((group, group.variables.get(name)?)))
            .max_by_key(|(group, variable)| group.vars_files.contains(&variable.at.file))
            .map(|(_, variable)| variable)
    }

    /// A file's groups, hosts and collected variables, masked, each with its source line.
    /// Joined by newlines, they make a file on which an edit can be previewed.
    pub fn excerpt(&self, file: &str) -> Option<Vec<(usize, String)>> {
        match self.files.get(file)? {
            FileFacts::Excerpt(lines) => Some(lines.clone()),
            FileFacts::Dynamic | FileFacts::Vaulted => None,
        }
    }

    /// The files and folders in `host_vars` that are named after the host.
    pub fn vars_files(&self, host: &str) -> &[String] {
        self.host(host).map_or(&[], |host| &host.vars_paths)
    }

    /// An encrypted variables file that applies to the host, and may define anything.
    pub fn vaulted_file(&self, host: &str) -> Option<&str> {
        let host = self.host(host)?;
        let groups = host.shared.groups.iter().filter_map(|group| self.groups.get(group));
        let mut files = host.vars_files.iter().chain(groups.flat_map(|group| &group.vars_files));
        files.find(|file| self.files.get(*file) == Some(&FileFacts::Vaulted)).map(|file| &**file)
    }

    /// Values that were meant as a list or a dictionary, but that Ansible reads as text.
    pub fn doubts(&self) -> &[SyntaxError] {
        &self.doubts
    }
}

impl InventoryHost {
    /// Whether the host is in the group, directly or through its children.
    pub fn is_in(&self, group: &str) -> bool {
        self.shared.groups.iter().any(|name| name == group)
    }

    /// Its own groups and their ancestors.
    pub fn groups(&self) -> &[String] {
        &self.shared.groups
    }

    /// The definition that wins for this host.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name).or_else(|| self.shared.variables.get(name))
    }

    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }
}

impl Variable {
    pub fn as_str(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }

    /// Whether the installer treats it as true. `None` if the value is unknown.
    pub fn as_bool(&self) -> Option<bool> {
        self.value.as_ref().map(super::value::as_bool)
    }
}
