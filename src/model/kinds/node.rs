//! Nodes.

use std::fmt;

use jiff::Timestamp;
use k8s_openapi::{
    api::core::v1::{self as core, NodeCondition, Taint},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::{Deserialize, Serialize};

use crate::model::{
    Amount, Cx, Host, Kind, Labels, MachineConfig, ObjectRef, Query, Release, Resource, Unknown,
    annotation, created_at, quotable, timestamp,
};

pub const CONFIG_HASH_ANNOTATION: &str = "node.openshift.io/md5sum";
pub const CURRENT_CONFIG: &str = "machineconfiguration.openshift.io/currentConfig";
pub const DESIRED_CONFIG: &str = "machineconfiguration.openshift.io/desiredConfig";
pub const ROLE_LABEL_PREFIX: &str = "node-role.kubernetes.io/";
/// In the words of the Docker shim, and of CRI-O.
const NO_CNI: [&str; 3] =
    ["cni config uninitialized", "missing cni default network", "no cni configuration file"];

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
    /// What its `Ready` condition says, if it is not Ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_ready_message: Option<String>,
    /// Known if its kubelet is one of OpenShift 3's own builds.
    pub running_release: Option<Release>,
    /// The release of OpenShift 4 that has its kubelet's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubelet_release: Option<Release>,
    pub runtime: Option<Runtime>,
    #[serde(skip_serializing_if = "Amount::is_zero")]
    pub allocatable: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk_pressure_since: Option<Timestamp>,
    /// Since when it is NotReady, if its kubelet says that it has no CNI configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_cni_since: Option<Timestamp>,
    /// What its `NetworkUnavailable` condition says, if that is true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_failure: Option<Box<str>>,
    /// The md5 annotation.
    pub config_hash: Option<String>,
    /// The node groups whose content gives `config_hash`. A live scan fills this in.
    pub synced_to: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Box<Rollout>>,
}

impl Node {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.addresses).map(String::as_str)
    }

    pub fn is_master(&self) -> bool {
        ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"]
            .into_iter()
            .any(|label| self.labels.contains_key(label))
    }

    pub fn hosts_etcd(&self) -> bool {
        self.is_master() || self.labels.contains_key("node-role.kubernetes.io/arbiter")
    }

    /// Whether its machine config daemon has finished with this config.
    pub fn has_config(&self, config: &str) -> bool {
        self.rollout.as_ref().is_some_and(|it| it.current == config && it.state == "Done")
    }

    /// Whether it counts against its pool's `maxUnavailable`.
    pub fn is_unavailable(&self) -> bool {
        let is_busy = |it: &Rollout| it.current != it.desired || it.has_failed();
        !self.ready
            || self.unschedulable
            || self.disk_pressure_since.is_some()
            || self.network_failure.is_some()
            || self.rollout.as_deref().is_some_and(is_busy)
    }

    /// The taints that keep off every pod without a toleration.
    pub fn blocking_taints(&self) -> impl Iterator<Item = &Taint> {
        self.taints.iter().filter(|taint| taint.effect != "PreferNoSchedule")
    }
}

pub fn says_no_cni(message: &str) -> bool {
    let message = message.to_lowercase();
    NO_CNI.iter().any(|words| message.contains(words))
}

impl<'a> Cx<'a> {
    /// Such a cluster is updated without a drain.
    pub fn is_single_node(self) -> bool {
        self.major() > 3 && self.all::<Node>().is_ok_and(|nodes| nodes.count() == 1)
    }

    /// `None` only if the API is known to have no Node for this host.
    pub fn node_of(self, host: &Host) -> Result<Option<&'a Node>, Unknown> {
        self.get(host.subject())
    }

    /// The Node if it was read, as with [`Self::seen`].
    pub fn seen_node(self, name: &str) -> Option<&'a Node> {
        self.get(name).ok().flatten()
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

/// What the machine config daemon and its controller write on a Node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rollout {
    pub current: String,
    pub desired: String,
    /// `Done`, `Working`, `Rebooting`, `Degraded` or `Unreconcilable`.
    pub state: String,
    pub reason: String,
    /// A drain has been asked for, and is not finished.
    pub is_draining: bool,
    /// When the node was cordoned or stopped being Ready, whichever came first.
    pub out_of_service_since: Option<Timestamp>,
}

impl Rollout {
    pub fn has_failed(&self) -> bool {
        matches!(self.state.as_str(), "Degraded" | "Unreconcilable")
    }

    /// `None` for a node that no machine config daemon manages.
    fn of(metadata: &ObjectMeta, out_of_service_since: Option<Timestamp>) -> Option<Self> {
        let [current, desired, state, reason, desired_drain, applied_drain] = [
            "currentConfig",
            "desiredConfig",
            "state",
            "reason",
            "desiredDrain",
            "lastAppliedDrain",
        ]
        .map(|key| annotation(metadata, &format!("machineconfiguration.openshift.io/{key}")))
        .map(Option::unwrap_or_default);
        [current, desired, state].iter().any(|it| !it.is_empty()).then(|| Self {
            current: current.to_owned(),
            desired: desired.to_owned(),
            state: state.to_owned(),
            reason: quotable(reason),
            is_draining: desired_drain.starts_with("drain-") && desired_drain != applied_drain,
            out_of_service_since,
        })
    }
}

impl Kind for Node {
    const RESOURCE: Resource = Resource::built_in::<core::Node>();
    const SUBJECT: Option<&str> = Some("nodes");

    type Raw = core::Node;

    fn trim(object: ObjectRef, core::Node { metadata, spec, status }: core::Node) -> Option<Self> {
        let (spec, status) = (spec.unwrap_or_default(), status.unwrap_or_default());
        let (taints, info) =
            (spec.taints.unwrap_or_default(), status.node_info.unwrap_or_default());
        let condition = |kind: &str| status.conditions.iter().flatten().find(|it| it.type_ == kind);
        let changed_at = |it: &NodeCondition| timestamp(&it.last_transition_time);
        let since = |it| changed_at(it).unwrap_or_default();

        let ready = condition("Ready");
        let cordon = taints.iter().find(|it| it.key == "node.kubernetes.io/unschedulable");
        let cordoned_at = cordon.and_then(|it| timestamp(&it.time_added));
        let down_since = ready.filter(|it| it.status != "True").and_then(changed_at);
        let lacks_cni = |it: &&NodeCondition| {
            let message = it.message.as_deref().unwrap_or_default();
            it.status == "False" && says_no_cni(message)
        };
        Some(Self {
            name: object.name,
            created_at: created_at(&metadata),
            rollout: Rollout::of(&metadata, cordoned_at.into_iter().chain(down_since).min())
                .map(Box::new),
            config_hash: annotation(&metadata, CONFIG_HASH_ANNOTATION).map(str::to_owned),
            synced_to: Vec::new(),
            labels: metadata.labels.unwrap_or_default(),
            taints,
            unschedulable: spec.unschedulable.unwrap_or_default(),
            ready: ready.is_some_and(|it| it.status == "True"),
            silent: ready.is_none_or(|it| it.status == "Unknown"),
            heartbeat: ready.and_then(|it| timestamp(&it.last_heartbeat_time)),
            changed_at: ready.and_then(changed_at),
            not_ready_message: (ready.filter(|it| it.status != "True"))
                .and_then(|it| it.message.as_deref())
                .map(quotable),
            running_release: Release::of_build(&info.kubelet_version),
            kubelet_release: Release::four_on_kubernetes(&info.kubelet_version),
            allocatable: Amount::of(status.allocatable.as_ref()),
            runtime: match info.container_runtime_version.split_once("://") {
                Some(("docker", _)) => Some(Runtime::Docker),
                Some(("cri-o", _)) => Some(Runtime::Crio),
                _ => None,
            },
            disk_pressure_since: condition("DiskPressure")
                .filter(|it| it.status == "True")
                .map(since),
            without_cni_since: ready.filter(lacks_cni).map(since),
            network_failure: (condition("NetworkUnavailable").filter(|it| it.status == "True"))
                .map(|it| quotable(it.message.as_deref().unwrap_or_default()).into()),
            addresses: status.addresses.into_iter().flatten().map(|it| it.address).collect(),
        })
    }

    fn references(&self) -> Vec<Query> {
        self.rollout
            .iter()
            .flat_map(|it| MachineConfig::queries([&it.current, &it.desired]))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_condition(kind: &str, status: &str, message: &str) -> Node {
        let condition = json!({
            "type": kind, "status": status, "message": message,
            "lastTransitionTime": "2018-08-22T21:40:58Z",
        });
        let raw = serde_json::from_value(json!({ "status": { "conditions": [condition] } }));
        Node::trim(Node::named("a"), raw.unwrap()).unwrap()
    }

    #[test]
    fn a_condition_counts_only_while_the_kubelet_reports_it() {
        let no_cni =
            "runtime network not ready: network plugin is not ready: cni config uninitialized";
        let since = "2018-08-22T21:40:58Z".parse().ok();
        assert_eq!(with_condition("Ready", "False", no_cni).without_cni_since, since);
        assert_eq!(with_condition("Ready", "False", "PLEG is not healthy").without_cni_since, None);
        assert_eq!(with_condition("DiskPressure", "True", "").disk_pressure_since, since);
        for (kind, status) in [("DiskPressure", "Unknown"), ("MemoryPressure", "True")] {
            assert_eq!(with_condition(kind, status, "").disk_pressure_since, None);
        }
    }
}
