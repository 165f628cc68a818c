//! What the API says.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Alerts, Fact, Release, ReportedMember, Store};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cluster {
    /// The API belongs to another cluster than the hosts, so nothing that it said is kept.
    pub is_foreign: bool,
    /// Also true if the ClusterVersion could not be read, and Kubernetes is too new for OpenShift 3.
    pub is_openshift_4: bool,
    pub openshift_release: Fact<Release>,
    pub kubernetes_version: Fact<String>,
    pub objects: Store,
    pub alerts: Alerts,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub etcd_members: Vec<ReportedMember>,
    /// By object, the path that it was read from. Empty unless several paths were added up.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub origins: BTreeMap<String, String>,
    /// When the oldest of several paths was collected. Some objects may be that old.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oldest_source_at: Option<Timestamp>,
    /// Its selectors and labels are made up, so they fit no object of another source.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_from_format_1: bool,
}

impl Cluster {
    /// The major release of OpenShift. It decides which kinds are read.
    pub fn major(&self) -> u16 {
        if self.is_openshift_4 { 4 } else { 3 }
    }
}
