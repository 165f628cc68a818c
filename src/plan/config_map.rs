use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Edit;
use crate::facts::ObjectRef;

/// A new ConfigMap with the data of another, one key of which is edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfigMapCopy {
    pub from: ObjectRef,
    pub to: ObjectRef,
    pub key: String,
    pub edits: Vec<Edit>,
}

impl fmt::Display for ConfigMapCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "create {} from {}, and in its {} {}", self.to, self.from.name, self.key, self.edits.iter().join(", "))
    }
}
