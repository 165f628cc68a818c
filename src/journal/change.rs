//! The unit of the journal: one place going from one state to another.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    model::ObjectRef,
    plan::{Deletion, FileRef, FirewallRule, MetadataEntry, ObjectField},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub place: Place,
    pub before: State,
    pub after: State,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// Its state is the digest of its content.
    File(FileRef),
    /// Its state is which of the two names exists.
    Name { file: FileRef, to: String },
    /// Its state is its value.
    Metadata(MetadataEntry),
    /// A ConfigMap or a Secret. Its state is the digest of its data.
    ConfigMap(ObjectRef),
    /// Its state is its value as JSON.
    Field(ObjectField),
    /// The object to delete or to replace. Its state is the digest of its manifest.
    Original(Deletion),
    /// Its state is whether the rule is there.
    #[serde(rename = "opening")]
    FirewallRule(FirewallRule),
}

/// `None` where there is nothing. A state never holds a file's content.
pub type State = Option<String>;

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) | Self::Name { file, .. } => write!(f, "{file}"),
            Self::Metadata(entry) => write!(f, "{entry}"),
            Self::ConfigMap(object) | Self::Original(Deletion { object, .. }) => {
                write!(f, "{object}")
            }
            Self::Field(field) => write!(f, "{field}"),
            Self::FirewallRule(rule) => write!(f, "{rule}"),
        }
    }
}
