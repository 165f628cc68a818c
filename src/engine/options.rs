//! What the operator decides about a fix.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Host;

/// A decision that a fix leaves to the operator.
pub struct Choice {
    pub name: &'static str,
    pub question: &'static str,
    /// Each value with what it means. The first is preselected.
    pub values: Vec<(String, String)>,
    /// False where every value gives the same plan.
    pub matters: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    pub choices: BTreeMap<String, String>,
    /// The subjects of the hosts that guards may pass over if they cannot be read.
    pub waived: BTreeSet<String>,
    /// A renewed certificate also gets a new key.
    pub new_keys: bool,
}

impl PlanOptions {
    pub fn chosen(&self, name: &str) -> Option<&str> {
        self.choices.get(name).map(String::as_str)
    }

    pub fn waives(&self, host: &Host) -> bool {
        self.waived.contains(host.subject())
    }
}
