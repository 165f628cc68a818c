use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{COPY_NAMESPACE, ObjectRef};

const LONGEST_NAME: usize = 253;

/// Deletes an API object, once a copy of it is in the cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Deletion {
    pub object: ObjectRef,
    /// A ConfigMap. That of a Secret is a Secret beside it, so that no one else can read it.
    pub copy: ObjectRef,
    /// A controller makes a new one, which `undo` overwrites.
    pub comes_back: bool,
    /// What every scan says for as long as the copy exists.
    pub reminder: Option<String>,
}

impl Deletion {
    /// `time` tells the copy from that of an earlier run.
    pub fn of(object: ObjectRef, time: Timestamp) -> Self {
        let words = format!("ocp-fix-{}-{object}", time.strftime("%Y%m%d-%H%M%S"));
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
        let name: String = words.to_lowercase().chars().map(plain).take(LONGEST_NAME).collect();
        let name = name.trim_end_matches('-');
        let copy = match object.kind.as_str() {
            "secret" => ObjectRef { name: name.to_owned(), ..object.clone() },
            _ => ObjectRef::config_map(COPY_NAMESPACE, name),
        };
        Self { object, copy, comes_back: false, reminder: None }
    }

    pub fn is_secret(&self) -> bool {
        self.copy.kind == "secret"
    }
}

impl fmt::Display for Deletion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "delete {}, keeping a copy in {}", self.object, self.copy)
    }
}
