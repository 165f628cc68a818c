//! Pod disruption budgets.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ObjectRef;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    pub object: ObjectRef,
    /// Whether it is written with `maxUnavailable` instead of `minAvailable`.
    pub limits_unavailable: bool,
    pub expected: u32,
    pub healthy: u32,
    pub allowed: u32,
    /// Those that a drain would evict.
    pub pods: Vec<GuardedPod>,
    /// What a fix wrote on it when it relaxed it.
    pub reminder: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardedPod {
    pub name: String,
    /// `None` until it is scheduled.
    pub node: Option<String>,
    pub unready_since: Option<Timestamp>,
    pub is_stateful: bool,
}

impl Budget {
    pub fn allows_no_eviction(&self) -> bool {
        self.allowed == 0 && self.expected > 0
    }

    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.pods.iter().filter_map(|pod| pod.node.as_deref())
    }
}
