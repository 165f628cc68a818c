//! What OpenShift 4's operators report.

use std::{collections::BTreeMap, fmt};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Fact, Facts, ObjectRef, Release};

pub const CONFIG_API: &str = "config.openshift.io/v1";
pub const MACHINE_CONFIG_API: &str = "machineconfiguration.openshift.io/v1";
pub const CURRENT_CONFIG: &str = "machineconfiguration.openshift.io/currentConfig";
pub const DESIRED_CONFIG: &str = "machineconfiguration.openshift.io/desiredConfig";
pub const MASTER_POOL: &str = "master";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Platform {
    pub version: Fact<ClusterVersion>,
    pub operators: Fact<Vec<ClusterOperator>>,
    pub pools: Fact<Vec<Pool>>,
    /// Whether each MachineConfig that a node or a pool names exists.
    pub rendered_configs: Fact<BTreeMap<String, bool>>,
    pub admin_gates: Fact<Vec<AdminGate>>,
    pub deprecated_apis: Fact<Vec<DeprecatedApi>>,
    /// Only those that state the last release they run on.
    pub installed_operators: Fact<Vec<InstalledOperator>>,
}

/// One fact of [`Platform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Version,
    Operators,
    Pools,
    RenderedConfigs,
    AdminGates,
    DeprecatedApis,
    InstalledOperators,
}

impl Platform {
    /// The part's subject in `not_checked`, and whether it is settled.
    pub fn status_of(&self, part: Part) -> (&'static str, Fact<()>) {
        match part {
            Part::Version => ("clusterversion/version", self.version.status()),
            Part::Operators => ("cluster operators", self.operators.status()),
            Part::Pools => ("machine config pools", self.pools.status()),
            Part::RenderedConfigs => ("machine configs", self.rendered_configs.status()),
            Part::AdminGates => ("admin gates", self.admin_gates.status()),
            Part::DeprecatedApis => ("API request counts", self.deprecated_apis.status()),
            Part::InstalledOperators => ("installed operators", self.installed_operators.status()),
        }
    }

    pub fn all_operators(&self) -> impl Iterator<Item = &ClusterOperator> {
        self.operators.known().into_iter().flatten()
    }

    pub fn all_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.known().into_iter().flatten()
    }

    pub fn is_updating(&self) -> bool {
        self.version.known().is_some_and(|version| version.unfinished.is_some())
    }

    /// `None` if that was not found out.
    pub fn has_rendered_config(&self, name: &str) -> Option<bool> {
        self.rendered_configs.known()?.get(name).copied()
    }
}

impl Facts {
    pub fn platform(&self) -> Option<&Platform> {
        self.cluster.platform.as_ref()
    }

    pub fn cluster_id(&self) -> Option<&str> {
        Some(self.platform()?.version.known()?.id.as_str()).filter(|id| !id.is_empty())
    }

    /// How long before the collection that was. What has no time counts as long ago.
    pub fn age_of(&self, time: Option<Timestamp>) -> SignedDuration {
        self.collected_at.duration_since(time.unwrap_or_default())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StatusCondition {
    pub kind: String,
    pub status: String,
    pub since: Option<Timestamp>,
    pub reason: String,
    /// Masked, on one line, and cut short.
    pub message: String,
}

impl fmt::Display for StatusCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.kind, self.status)?;
        if let Some(since) = self.since {
            write!(f, " since {}", since.strftime("%F %R UTC"))?;
        }
        let mut words = [&self.reason, &self.message].into_iter().filter(|it| !it.is_empty());
        words.try_for_each(|words| write!(f, ": {words}"))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conditions(pub Vec<StatusCondition>);

impl Conditions {
    pub fn get(&self, kind: &str) -> Option<&StatusCondition> {
        self.0.iter().find(|condition| condition.kind == kind)
    }

    pub fn if_true(&self, kind: &str) -> Option<&StatusCondition> {
        self.get(kind).filter(|condition| condition.status == "True")
    }

    pub fn if_false(&self, kind: &str) -> Option<&StatusCondition> {
        self.get(kind).filter(|condition| condition.status == "False")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusterVersion {
    pub id: String,
    /// That of the last update to complete or, during the installation, the one being installed.
    pub release: Option<Release>,
    /// The release that an administrator has asked for.
    pub requested: Option<Release>,
    /// The newest entry of the history, if it is not complete.
    pub unfinished: Option<Update>,
    /// Some object has been taken out of the cluster version operator's hands.
    pub has_overrides: bool,
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Update {
    pub version: String,
    pub started_at: Option<Timestamp>,
}

impl ClusterVersion {
    pub fn object() -> ObjectRef {
        ObjectRef::new(CONFIG_API, "clusterversion", None, "version")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClusterOperator {
    pub name: String,
    pub version: Option<String>,
    pub conditions: Conditions,
    /// The namespaces among its related objects.
    pub namespaces: Vec<String>,
}

impl ClusterOperator {
    pub fn object(name: &str) -> ObjectRef {
        ObjectRef::new(CONFIG_API, "clusteroperator", None, name)
    }

    /// `Available=False` and `Degraded=True`, where they hold.
    pub fn complaints(&self) -> impl Iterator<Item = &StatusCondition> {
        self.conditions.if_false("Available").into_iter().chain(self.conditions.if_true("Degraded"))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub name: String,
    pub paused: bool,
    /// The rendered config that its nodes are to get.
    pub wanted_config: String,
    /// The last one that all of them had.
    pub reached_config: String,
    /// Those that take their config from this pool, rather than from another that selects them.
    pub nodes: Vec<String>,
    /// How many of them it updates at once.
    pub max_unavailable: usize,
    pub conditions: Conditions,
}

impl Pool {
    pub fn object(&self) -> ObjectRef {
        ObjectRef::new(MACHINE_CONFIG_API, "machineconfigpool", None, &self.name)
    }

    /// `Degraded`, and the conditions such as `NodeDegraded` that it sums up.
    pub fn complaints(&self) -> impl Iterator<Item = &StatusCondition> {
        self.conditions.0.iter().filter(|it| it.kind.ends_with("Degraded") && it.status == "True")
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
}

/// Something that an administrator must acknowledge before the next minor update.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AdminGate {
    pub key: String,
    pub text: String,
    /// Its value in `admin-acks`, or absent if that ConfigMap is.
    pub answer: Fact<String>,
}

impl AdminGate {
    pub fn gates() -> ObjectRef {
        ObjectRef::config_map("openshift-config-managed", "admin-gates")
    }

    pub fn acks() -> ObjectRef {
        ObjectRef::config_map("openshift-config", "admin-acks")
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeprecatedApi {
    /// As `resource.version.group`.
    pub name: String,
    /// A version of Kubernetes, such as 1.29.
    pub removed_in: String,
    /// In the last 24 hours. Only the busiest callers are recorded.
    pub requests: u64,
    pub callers: Vec<Caller>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub user: String,
    pub agent: String,
    pub requests: u64,
}

/// A ClusterServiceVersion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstalledOperator {
    pub object: ObjectRef,
    /// Its `olm.maxOpenShiftVersion`, as written.
    pub last_release: String,
}
