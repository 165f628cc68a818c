//! What the API says.

use std::{collections::BTreeMap, fmt};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Budget, CertificateSecret, Daemon, DaemonSet, Fact, ObjectRef, Platform, Release, Rollout,
    SetAside, SigningRequests, Taint, UnavailableApi, WebhookSet,
};
use crate::formats::pki::Fingerprint;

pub type Labels = BTreeMap<String, String>;

pub const CONFIG_HASH_ANNOTATION: &str = "node.openshift.io/md5sum";
pub const NODE_GROUP_KEY: &str = "node-config.yaml";
pub const ROLE_LABEL_PREFIX: &str = "node-role.kubernetes.io/";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cluster {
    /// The API belongs to another cluster than the hosts, so nothing that it said is kept.
    pub is_foreign: bool,
    pub openshift_release: Fact<Release>,
    pub kubernetes_version: Fact<String>,
    /// `None` unless this is OpenShift 4.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    /// Why a fact from a must-gather may be only a part of the truth, by its subject in `not_checked`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub caveats: BTreeMap<String, String>,
    /// The CAs whose client certificates the API accepts.
    pub authorities: Fact<Vec<Fingerprint>>,
    pub certificate_secrets: Fact<Vec<CertificateSecret>>,
    /// The names of the secrets with a token of the node bootstrapper.
    pub bootstrap_tokens: Fact<Vec<String>>,
    pub nodes: Fact<BTreeMap<String, Node>>,
    pub daemons: BTreeMap<Daemon, Fact<DaemonSet>>,
    /// The ConfigMaps of `openshift-node`.
    pub node_groups: Fact<BTreeMap<String, NodeGroup>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub signing_requests: Fact<SigningRequests>,
    /// Those that allow no eviction, or that a fix has relaxed.
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub budgets: Fact<Vec<Budget>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub unavailable_apis: Fact<Vec<UnavailableApi>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub webhooks: Fact<Vec<WebhookSet>>,
    #[serde(skip_serializing_if = "Fact::is_not_collected")]
    pub set_aside: Fact<Vec<SetAside>>,
}

impl Cluster {
    pub fn all_nodes(&self) -> impl Iterator<Item = &Node> + Clone {
        self.nodes.known().into_iter().flat_map(BTreeMap::values)
    }

    pub fn node(&self, name: &str) -> Option<&Node> {
        self.nodes.known()?.get(name)
    }

    pub fn node_group(&self, name: &str) -> Option<&NodeGroup> {
        self.node_groups.known()?.get(name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: String,
    pub created_at: Timestamp,
    pub addresses: Vec<String>,
    pub labels: Labels,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<Taint>,
    pub unschedulable: bool,
    pub ready: bool,
    /// Its kubelet has stopped reporting. One that says it is NotReady is not silent.
    pub silent: bool,
    /// When the kubelet last reported, by its own clock.
    pub heartbeat: Option<Timestamp>,
    /// When it last turned Ready or NotReady.
    pub changed_at: Option<Timestamp>,
    /// Where its kubelet is one of OpenShift 3's own builds.
    pub running_release: Option<Release>,
    pub runtime: Option<Runtime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk_pressure_since: Option<Timestamp>,
    /// Since when it is NotReady, if its kubelet says that it has no CNI configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_cni_since: Option<Timestamp>,
    /// The md5 annotation.
    pub config_hash: Option<String>,
    /// The node groups whose content gives `config_hash`.
    pub synced_to: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Rollout>,
}

impl Node {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.addresses).map(String::as_str)
    }

    pub fn is_master(&self) -> bool {
        self.labels.contains_key("node-role.kubernetes.io/master")
    }

    pub fn barring_taints(&self) -> impl Iterator<Item = &Taint> {
        self.taints.iter().filter(|taint| taint.effect != "PreferNoSchedule")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runtime {
    #[default]
    Docker,
    Crio,
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Docker => "Docker",
            Self::Crio => "CRI-O",
        })
    }
}

/// A ConfigMap with the `node-config.yaml` of a group of nodes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeGroup {
    /// Why a kubelet could not start from it. The other fields then say nothing.
    pub problem: Option<String>,
    pub runtime: Runtime,
    pub labels: Labels,
    pub has_cluster_cidr: bool,
}

impl NodeGroup {
    pub fn object(name: &str) -> ObjectRef {
        ObjectRef::config_map(Daemon::Sync.namespace(), name)
    }
}
