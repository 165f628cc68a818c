//! Edits to inventory files. Each is checked by reading the result again.

mod append;
mod batch;
mod ini;
mod meaning;
mod target;
#[cfg(test)]
mod tests;
mod tree;
mod variable;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Scope, error::Flaw, load, vars_files};
use crate::formats::{mask, yaml};
pub use append::append_to_group_variable;
use meaning::Meaning;
pub use variable::{VariableChange, VariableEdit};

/// Journals store these, so their serialised form must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum InventoryEdit {
    SetHostVariable {
        host: String,
        name: String,
        value: Value,
    },
    SetGroupVariable {
        group: String,
        name: String,
        value: Value,
    },
    /// Removes the group's own listings of the host, and keeps the host's variables.
    RemoveFromGroup {
        host: String,
        group: String,
    },
    AddToGroup {
        host: String,
        group: String,
    },
    /// Leaves the names of `host_vars` files, and mentions in values, as they are.
    RenameHost {
        from: String,
        to: String,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("line {line}: {message}")]
    Refused { line: usize, message: String },
    #[error("the file does not list {0}; scan again")]
    NotListed(String),
    #[error("the file already lists {0}; merge the two hosts by hand")]
    NameTaken(String),
    #[error("the file holds the variables of another host or group; scan again")]
    WrongFile,
    #[error("the file is encrypted; make the change with `ansible-vault edit`")]
    Vaulted,
    #[error("`{0}` may carry a YAML tag, which moving it would lose; make the change by hand")]
    Immovable(String),
    #[error("{0} is not written as a plain list here; add to it by hand")]
    NotAList(String),
    #[error("the edit would change more than it is meant to; make it by hand")]
    SideEffects,
}

impl From<Flaw> for EditError {
    fn from(Flaw { line, message }: Flaw) -> Self {
        Self::Refused { line, message }
    }
}

impl From<yaml::Error> for EditError {
    fn from(error: yaml::Error) -> Self {
        Flaw::from(error).into()
    }
}

impl fmt::Display for InventoryEdit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SetHostVariable { host: owner, name, value }
            | Self::SetGroupVariable { group: owner, name, value } => {
                if value.is_array() || value.is_object() {
                    return write!(f, "set {name} for {owner}");
                }
                write!(f, "set {name} to {} for {owner}", yaml::inline(&mask::value(name, value)))
            }
            Self::RemoveFromGroup { host, group } => write!(f, "remove {host} from group {group}"),
            Self::AddToGroup { host, group } => write!(f, "add {host} to group {group}"),
            Self::RenameHost { from, to } => write!(f, "rename {from} to {to}"),
        }
    }
}

impl InventoryEdit {
    /// The file's text after the edit. The path only tells what kind of file it is.
    pub fn apply(&self, path: &str, text: &str) -> Result<String, EditError> {
        if load::is_vaulted(text) {
            return Err(EditError::Vaulted);
        }
        if let Some(owner) = vars_files::owner(path) {
            return self.apply_to_variables(&owner, text);
        }
        let mut expected = Meaning::of(path, text)?;
        if !expected.apply(self)? {
            return Ok(text.to_owned());
        }
        let edited = restore_variables(path, text, self.rewrite(path, text)?, &expected)?;
        let is_exact = Meaning::of(path, &edited).is_ok_and(|meaning| meaning == expected);
        is_exact.then_some(edited).ok_or(EditError::SideEffects)
    }

    fn apply_to_variables(&self, owner: &Scope, text: &str) -> Result<String, EditError> {
        match (self, owner) {
            (Self::SetHostVariable { host: target, name, value }, Scope::Host(owner))
            | (Self::SetGroupVariable { group: target, name, value }, Scope::Group(owner))
                if target == owner =>
            {
                Ok(yaml::set(text, std::slice::from_ref(name), value)?)
            }
            (Self::SetHostVariable { .. } | Self::SetGroupVariable { .. }, _) => {
                Err(EditError::WrongFile)
            }
            _ => Ok(text.to_owned()),
        }
    }

    fn rewrite(&self, path: &str, text: &str) -> Result<String, EditError> {
        match super::tree::recognise(path, text)? {
            Some(root) => tree::rewrite(self, text, &root),
            None => {
                let file = ini::File::parse(text)?;
                Ok(file.with(file.splices(self)?))
            }
        }
    }
}

/// Moves a host's variables from a removed listing to one of its remaining listings.
fn restore_variables(
    path: &str,
    original: &str,
    mut text: String,
    expected: &Meaning,
) -> Result<String, EditError> {
    let mut actual = Meaning::of(path, &text).map_err(|_| EditError::SideEffects)?;
    for (key @ (host, name), value) in &expected.host_variables {
        if actual.host_variables.get(key) == Some(value) {
            continue;
        }
        let may_be_unsafe = original.contains("!unsafe") && !super::template::is_constant(value);
        if may_be_unsafe || value.to_string().contains(yaml::VAULT_KEY) {
            return Err(EditError::Immovable(name.clone()));
        }
        let (host, name, value) = (host.clone(), name.clone(), value.clone());
        if !actual.lists(&host) {
            // Ansible takes a host out of `ungrouped` again if another file gives it a group.
            let (host, group) = (host.clone(), "ungrouped".to_owned());
            text = InventoryEdit::AddToGroup { host, group }.rewrite(path, &text)?;
            actual = Meaning::of(path, &text)?;
        }
        text = InventoryEdit::SetHostVariable { host, name, value }.rewrite(path, &text)?;
    }
    Ok(text)
}
