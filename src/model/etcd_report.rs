//! What `etcdctl` said when a must-gather was made.

use serde::{Deserialize, Serialize};

use super::Cx;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportedMember {
    /// That of its node.
    pub name: String,
    /// Why its health check failed, if it did.
    pub failure: Option<String>,
    pub database_bytes: Option<u64>,
    /// Newer releases of etcd report it.
    pub quota_bytes: Option<u64>,
    /// It has raised the alarm NOSPACE, so the cluster takes no writes.
    pub is_full: bool,
}

impl<'a> Cx<'a> {
    /// Only a must-gather has them. Elsewhere the operator and the alerts show the same faults.
    pub fn reported_etcd_members(self) -> &'a [ReportedMember] {
        &self.facts.cluster.etcd_members
    }
}
