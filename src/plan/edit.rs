//! Changes to text files, each a pure function from the old text to the new.

use std::fmt;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{facts::Host, yaml};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRef {
    /// `None` for the machine that ocp-fix runs on.
    pub host: Option<String>,
    pub path: String,
}

impl FileRef {
    pub fn on(host: &Host, path: &str) -> Self {
        Self {
            host: Some(host.name.clone()),
            path: path.to_owned(),
        }
    }

    pub fn sibling(&self, name: &str) -> Self {
        Self {
            host: self.host.clone(),
            path: crate::facts::beside(&self.path, name),
        }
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
    SetYaml { key: Vec<String>, value: Value },
    RemoveYaml { key: Vec<String> },
}

fn owned(key: &[&str]) -> Vec<String> {
    key.iter().map(|part| (*part).to_owned()).collect()
}

impl Edit {
    pub fn set_yaml(key: &[&str], value: Value) -> Self {
        Self::SetYaml {
            key: owned(key),
            value,
        }
    }

    pub fn remove_yaml(key: &[&str]) -> Self {
        Self::RemoveYaml { key: owned(key) }
    }

    /// `text` is `None` where there is no such file.
    pub fn apply(&self, file: &FileRef, text: Option<&str>) -> Result<String> {
        let existing = || text.context("it does not exist");
        let edited = || match self {
            Self::SetYaml { key, value } => Ok(yaml::set(existing()?, key, value)?),
            Self::RemoveYaml { key } => anyhow::Ok(yaml::remove(existing()?, key)?),
        };
        edited().with_context(|| format!("cannot edit {file}"))
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SetYaml { key, .. } => write!(f, "set {}", key.join(".")),
            Self::RemoveYaml { key } => write!(f, "remove {}", key.join(".")),
        }
    }
}
