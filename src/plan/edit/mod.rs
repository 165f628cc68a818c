//! Changes to text files, each a pure function from the old text to the new.

mod reverse;

use std::fmt;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::reverse::Setting;
use crate::{
    formats::{
        docker_config, env_file, firewall, hosts_file,
        inventory::{self, InventoryEdit, VariableEdit},
        yaml,
    },
    model::Host,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRef {
    /// `None` for the machine that ocp-fix runs on.
    pub host: Option<String>,
    pub path: String,
}

impl FileRef {
    pub fn on(host: &Host, path: &str) -> Self {
        Self { host: Some(host.name.clone()), path: path.to_owned() }
    }

    pub fn own(path: &str) -> Self {
        Self { host: None, path: path.to_owned() }
    }

    pub fn sibling(&self, name: &str) -> Self {
        Self { host: self.host.clone(), path: crate::model::beside(&self.path, name) }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.host == other.host && std::path::Path::new(&self.path).starts_with(&other.path)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl fmt::Display for FileRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.host {
            Some(host) => write!(f, "{host}:{}", self.path),
            None => write!(f, "{}", self.path),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    SetYaml {
        key: Vec<String>,
        value: Value,
    },
    RemoveYaml {
        key: Vec<String>,
    },
    /// The first `NAME=` line of a sysconfig file, or a new last line.
    SetVariable {
        name: String,
        value: String,
    },
    /// Adds to the comma-separated list in a sysconfig variable, which need not be set yet.
    AddToVariable {
        name: String,
        items: Vec<String>,
    },
    /// In Docker's `daemon.json`, which need not exist.
    SetCgroupDriver {
        driver: String,
    },
    /// In `/etc/hosts`.
    DropLoopbackName {
        name: String,
    },
    /// In rules that `iptables-save` wrote.
    AcceptPortInIptables {
        port: u16,
    },
    /// In firewalld's `direct.xml`, which need not exist.
    AcceptPortInFirewalld {
        port: u16,
    },
    /// The whole of a file, which need not exist.
    Write {
        text: String,
    },
    Inventory(InventoryEdit),
    /// In this order, with one reading and one writing of the file.
    InventoryBatch(Vec<InventoryEdit>),
    InventoryVariable(VariableEdit),
    /// Corrects the syntax mistakes in an INI inventory that have only one possible meaning.
    RepairInventory,
    /// Replaces one existing text value in one item of a list. The other values may be secret.
    SetInYamlItem {
        list: Vec<String>,
        index: usize,
        key: Vec<String>,
        text: String,
    },
    AppendToInventoryList {
        group: String,
        name: String,
        item: Value,
    },
}

fn owned(key: &[&str]) -> Vec<String> {
    key.iter().map(|part| (*part).to_owned()).collect()
}

impl Edit {
    pub fn set_yaml(key: &[&str], value: Value) -> Self {
        Self::SetYaml { key: owned(key), value }
    }

    pub fn set_in_yaml_item(list: &[&str], index: usize, key: &[&str], text: &str) -> Self {
        Self::SetInYamlItem { list: owned(list), index, key: owned(key), text: text.to_owned() }
    }

    pub fn remove_yaml(key: &[&str]) -> Self {
        Self::RemoveYaml { key: owned(key) }
    }

    /// `text` is `None` where there is no such file.
    pub fn apply(&self, path: &str, text: Option<&str>) -> Result<String> {
        let existing = || text.context("it does not exist");
        Ok(match self {
            Self::SetYaml { key, value } => yaml::set(existing()?, key, value)?,
            Self::RemoveYaml { key } => yaml::remove(existing()?, key)?,
            Self::SetVariable { name, value } => set_variable(existing()?, name, value),
            Self::AddToVariable { name, items } => env_file::with_items(existing()?, name, items)?,
            Self::SetCgroupDriver { driver } => docker_config::with_cgroup_driver(text, driver)?,
            Self::DropLoopbackName { name } => {
                hosts_file::without_loopback_entries(existing()?, name)
            }
            Self::AcceptPortInIptables { port } => firewall::with_saved_rule(existing()?, *port)?,
            Self::AcceptPortInFirewalld { port } => firewall::with_direct_rule(text, *port)?,
            Self::Write { text } => text.clone(),
            Self::Inventory(edit) => edit.apply(path, existing()?)?,
            Self::InventoryBatch(edits) => InventoryEdit::apply_all(edits, path, existing()?)?,
            Self::InventoryVariable(edit) => edit.apply(path, existing()?)?,
            Self::RepairInventory => {
                let text = existing()?;
                let repaired = inventory::repaired(text).filter(|repaired| repaired != text);
                repaired.context("its syntax mistakes have changed since the scan; scan again")?
            }
            Self::SetInYamlItem { list, index, key, text } => {
                yaml::set_in_item(existing()?, list, *index, key, text)?
            }
            Self::AppendToInventoryList { group, name, item } => {
                inventory::append_to_group_variable(path, existing()?, group, name, item)?
            }
        })
    }

    pub fn apply_to(&self, file: &FileRef, text: Option<&str>) -> Result<String> {
        self.apply(&file.path, text).with_context(|| format!("cannot edit {file}"))
    }
}

fn set_variable(text: &str, name: &str, value: &str) -> String {
    let (prefix, setting) = (format!("{name}="), format!("{name}={value}"));
    let mut lines: Vec<_> = text.split('\n').collect();
    match lines.iter_mut().find(|line| line.starts_with(&prefix)) {
        Some(line) => *line = &setting,
        None => {
            lines.pop_if(|last| last.is_empty());
            lines.extend([&setting, ""]);
        }
    }
    lines.join("\n")
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SetYaml { key, .. } => write!(f, "set {}", key.join(".")),
            Self::RemoveYaml { key } => write!(f, "remove {}", key.join(".")),
            Self::SetVariable { name, .. } => write!(f, "set {name}"),
            Self::AddToVariable { name, items } => write!(f, "add {} to {name}", items.join(",")),
            Self::SetCgroupDriver { driver } => write!(f, "set the cgroup driver to {driver}"),
            Self::DropLoopbackName { name } => write!(f, "remove {name} from the loopback lines"),
            Self::AcceptPortInIptables { port } | Self::AcceptPortInFirewalld { port } => {
                write!(f, "accept UDP {port}")
            }
            Self::Write { .. } => write!(f, "write the settings"),
            Self::Inventory(edit) => write!(f, "{edit}"),
            Self::InventoryBatch(edits) => write!(f, "make {} edits", edits.len()),
            Self::InventoryVariable(edit) => write!(f, "{edit}"),
            Self::RepairInventory => write!(f, "correct the colons and booleans"),
            Self::SetInYamlItem { list, index, key, text } => {
                write!(f, "set {}[{index}].{} to {text}", list.join("."), key.join("."))
            }
            Self::AppendToInventoryList { name, .. } => write!(f, "add to {name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_set_where_the_sync_pod_reads_it() {
        let cases = [
            ("# N=x\nN=\"old\"\r\nN=later", "# N=x\nN=new\nN=later"),
            ("A=1\n", "A=1\nN=new\n"),
            ("A=1", "A=1\nN=new\n"),
            ("", "N=new\n"),
        ];
        for (old, new) in cases {
            assert_eq!(set_variable(old, "N", "new"), new);
        }
    }
}
