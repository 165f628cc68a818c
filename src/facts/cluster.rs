//! What the API says.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Fact;
use crate::{pki::Fingerprint, release::Release};

pub type Labels = BTreeMap<String, String>;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cluster {
    /// The API belongs to another cluster than the hosts, so nothing that it said is kept.
    pub is_foreign: bool,
    pub openshift_release: Fact<Release>,
    pub kubernetes_version: Fact<String>,
    /// The CAs whose client certificates the API accepts.
    pub authorities: Fact<Vec<Fingerprint>>,
    pub nodes: Fact<BTreeMap<String, Node>>,
}

impl Cluster {
    pub fn all_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.known().into_iter().flat_map(BTreeMap::values)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: String,
    pub addresses: Vec<String>,
    pub labels: Labels,
    pub ready: bool,
    /// When the kubelet last reported, by its own clock.
    pub heartbeat: Option<jiff::Timestamp>,
}

impl Node {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name)
            .chain(&self.addresses)
            .map(String::as_str)
    }

    pub fn is_master(&self) -> bool {
        self.labels.contains_key("node-role.kubernetes.io/master")
    }
}
