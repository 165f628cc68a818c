use std::fmt;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Edit;
use crate::model::ObjectRef;

/// A new ConfigMap with the data of another, one key of which is edited.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfigMapCopy {
    pub from: ObjectRef,
    pub to: ObjectRef,
    pub key: String,
    pub edits: Vec<Edit>,
}

impl ConfigMapCopy {
    pub fn edited(&self, text: &str) -> Result<String> {
        let edit = |text: String, edit: &Edit| edit.apply(&self.key, Some(&text));
        self.edits.iter().try_fold(text.to_owned(), edit)
    }
}

impl fmt::Display for ConfigMapCopy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "create {} from {}, and in its {} {}",
            self.to,
            self.from.name,
            self.key,
            self.edits.iter().join(", ")
        )
    }
}
