//! The ClusterVersion, which only OpenShift 4 has.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::model::{
    Conditions, Cx, Kind, ObjectRef, Release, Resource, Scope, StatusCondition, Unknown,
};

const NAME: &str = "version";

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
    /// `spec.overrides` tells the cluster version operator to leave some object alone.
    pub has_overrides: bool,
    /// Every entry of `spec.overrides`.
    pub overrides: Vec<Override>,
    pub conditions: Conditions,
    /// An update was requested and has not begun. It begins as soon as nothing stands in its way.
    pub has_waiting_request: bool,
    /// No release has been installed completely yet.
    pub is_installing: bool,
    /// The update that was still running when the present one began.
    pub abandoned: Option<String>,
    /// The status is older than the last change of the `spec`.
    pub is_unobserved: bool,
    /// `None` in a snapshot of format 1.
    pub graph: Option<Graph>,
}

/// What the update service offers to this cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Graph {
    pub channel: Option<String>,
    /// Those that have the running release.
    pub channels: Vec<String>,
    pub recommended: Vec<Version>,
    pub risky: Vec<RiskyUpdate>,
}

/// A conditional update that is not recommended for this cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RiskyUpdate {
    pub version: Version,
    /// Its `Recommended` condition, which has the risks that apply.
    pub verdict: Option<StatusCondition>,
    /// Also those that do not apply.
    pub risks: Vec<KnownRisk>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KnownRisk {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Override {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub unmanaged: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Update {
    pub version: String,
    pub started_at: Option<Timestamp>,
}

impl ClusterVersion {
    pub fn object() -> ObjectRef {
        Self::named(NAME)
    }
}

impl<'a> Cx<'a> {
    pub fn cluster_version(self) -> Result<Option<&'a ClusterVersion>, Unknown> {
        self.get(NAME)
    }

    pub fn is_updating(self) -> Result<bool, Unknown> {
        Ok(self.cluster_version()?.is_some_and(|version| version.unfinished.is_some()))
    }
}

/// A ClusterVersion without these two does not say which cluster or release this is.
#[derive(Deserialize)]
pub struct RawClusterVersion {
    metadata: ObjectMeta,
    spec: VersionSpec,
    status: VersionStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionSpec {
    #[serde(rename = "clusterID", default)]
    cluster_id: String,
    channel: Option<String>,
    desired_update: Option<Entry>,
    overrides: Option<Vec<Override>>,
}

#[derive(Deserialize)]
struct ConditionalUpdate {
    release: Entry,
    risks: Option<Vec<KnownRisk>>,
    conditions: Option<Vec<StatusCondition>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionStatus {
    observed_generation: Option<i64>,
    available_updates: Option<Vec<Entry>>,
    conditional_updates: Option<Vec<ConditionalUpdate>>,
    #[serde(default)]
    desired: Entry,
    /// The newest first.
    history: Option<Vec<Entry>>,
    conditions: Option<Vec<StatusCondition>>,
}

/// A release, or an entry of the history.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    version: String,
    image: String,
    channels: Option<Vec<String>>,
    state: String,
    started_time: Option<Timestamp>,
}

impl Graph {
    fn of(channel: Option<String>, status: &mut VersionStatus) -> Self {
        let available = status.available_updates.take().into_iter().flatten();
        let mut graph = Self {
            channel: channel.filter(|name| !name.is_empty()),
            channels: status.desired.channels.take().unwrap_or_default(),
            recommended: available.filter_map(|update| update.version.parse().ok()).collect(),
            risky: Vec::new(),
        };
        for update in status.conditional_updates.take().into_iter().flatten() {
            let Ok(version) = update.release.version.parse() else { continue };
            match Conditions::masked(update.conditions).get("Recommended").cloned() {
                _ if graph.recommended.contains(&version) => {}
                Some(verdict) if verdict.status == "True" => graph.recommended.push(version),
                verdict => {
                    let risks = update.risks.unwrap_or_default();
                    graph.risky.push(RiskyUpdate { version, verdict, risks });
                }
            }
        }
        graph
    }
}

impl Kind for ClusterVersion {
    const RESOURCE: Resource = Resource {
        group: "config.openshift.io",
        versions: &["v1"],
        kind: "ClusterVersion",
        plural: "clusterversions",
        is_namespaced: false,
    };
    const MAJOR: Option<u16> = Some(4);

    type Raw = RawClusterVersion;

    fn trim(
        _: ObjectRef,
        RawClusterVersion { metadata, spec, mut status }: Self::Raw,
    ) -> Option<Self> {
        let graph = Some(Graph::of(spec.channel, &mut status));
        let overrides = spec.overrides.unwrap_or_default();
        let is_waiting = |request: &Entry| match request.image.as_str() {
            "" => !request.version.is_empty() && request.version != status.desired.version,
            image => image != status.desired.image,
        };
        let history = status.history.unwrap_or_default();
        let completed = history.iter().find(|entry| entry.state == "Completed");
        let unfinished = history.first().filter(|entry| entry.state == "Partial");
        Some(Self {
            id: spec.cluster_id,
            release: completed.unwrap_or(&status.desired).version.parse().ok(),
            has_waiting_request: spec.desired_update.as_ref().is_some_and(is_waiting),
            is_installing: unfinished.is_some() && completed.is_none(),
            abandoned: (unfinished.and(history.get(1)))
                .filter(|entry| entry.state == "Partial")
                .map(|entry| entry.version.clone()),
            is_unobserved: status.observed_generation < metadata.generation,
            graph,
            requested: spec.desired_update.and_then(|update| update.version.parse().ok()),
            unfinished: unfinished.map(|entry| Update {
                version: entry.version.clone(),
                started_at: entry.started_time,
            }),
            has_overrides: overrides.iter().any(|it| it.unmanaged),
            overrides,
            conditions: Conditions::masked(status.conditions),
        })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::object(&Self::object())]
    }
}
