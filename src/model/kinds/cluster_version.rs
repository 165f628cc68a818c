//! The ClusterVersion, which only OpenShift 4 has.

use jiff::Timestamp;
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
    spec: VersionSpec,
    status: VersionStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionSpec {
    #[serde(rename = "clusterID", default)]
    cluster_id: String,
    desired_update: Option<Entry>,
    overrides: Option<Vec<Override>>,
}

#[derive(Deserialize)]
struct Override {
    #[serde(default)]
    unmanaged: bool,
}

#[derive(Deserialize)]
struct VersionStatus {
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
    state: String,
    started_time: Option<Timestamp>,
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

    fn trim(_: ObjectRef, RawClusterVersion { spec, status }: Self::Raw) -> Option<Self> {
        let history = status.history.unwrap_or_default();
        let completed = history.iter().find(|entry| entry.state == "Completed");
        let unfinished = history.first().filter(|entry| entry.state == "Partial");
        Some(Self {
            id: spec.cluster_id,
            release: completed.unwrap_or(&status.desired).version.parse().ok(),
            requested: spec.desired_update.and_then(|update| update.version.parse().ok()),
            unfinished: unfinished.map(|entry| Update {
                version: entry.version.clone(),
                started_at: entry.started_time,
            }),
            has_overrides: spec.overrides.iter().flatten().any(|it| it.unmanaged),
            conditions: Conditions::masked(status.conditions),
        })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::object(&Self::object())]
    }
}
