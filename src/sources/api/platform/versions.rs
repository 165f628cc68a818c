//! ClusterVersion and ClusterOperators.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

use super::{
    Read,
    status::{conditions, nullable},
};
use crate::{
    access::Api,
    model::{ClusterOperator, ClusterVersion, Conditions, Update},
    sources::api::object::Object,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VersionObject {
    spec: VersionSpec,
    status: VersionStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VersionSpec {
    #[serde(rename = "clusterID")]
    cluster_id: String,
    desired_update: Option<Versioned>,
    #[serde(deserialize_with = "nullable")]
    overrides: Vec<Override>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Override {
    unmanaged: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Versioned {
    name: String,
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct VersionStatus {
    desired: Versioned,
    /// The newest first.
    #[serde(deserialize_with = "nullable")]
    history: Vec<HistoryEntry>,
    #[serde(deserialize_with = "conditions")]
    conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HistoryEntry {
    state: String,
    version: String,
    started_time: Option<Timestamp>,
}

impl From<VersionObject> for ClusterVersion {
    fn from(VersionObject { spec, status }: VersionObject) -> Self {
        let completed = status.history.iter().find(|entry| entry.state == "Completed");
        let running = completed.map_or(&status.desired.version, |entry| &entry.version);
        let unfinished = status.history.first().filter(|entry| entry.state == "Partial");
        Self {
            id: spec.cluster_id,
            release: running.parse().ok(),
            requested: spec.desired_update.and_then(|update| update.version.parse().ok()),
            unfinished: unfinished.map(|entry| Update {
                version: entry.version.clone(),
                started_at: entry.started_time,
            }),
            has_overrides: spec.overrides.iter().any(|it| it.unmanaged),
            conditions: status.conditions,
        }
    }
}

pub fn read_operators(api: &dyn Api) -> Read<Vec<ClusterOperator>> {
    api.list::<OperatorObject, _>(&ClusterOperator::object("").collection_path(), &[])
}

type OperatorObject = Object<IgnoredAny, OperatorStatus>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OperatorStatus {
    #[serde(deserialize_with = "conditions")]
    conditions: Conditions,
    #[serde(deserialize_with = "nullable")]
    versions: Vec<Versioned>,
    #[serde(deserialize_with = "nullable")]
    related_objects: Vec<Related>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Related {
    resource: String,
    name: String,
}

impl From<OperatorObject> for ClusterOperator {
    fn from(Object { metadata, status, .. }: OperatorObject) -> Self {
        let own = status.versions.into_iter().find(|operand| operand.name == "operator");
        let related = status.related_objects.into_iter().filter(|it| it.resource == "namespaces");
        Self {
            name: metadata.name,
            version: own.map(|operand| operand.version),
            conditions: status.conditions,
            namespaces: related.map(|it| it.name).unique().collect(),
        }
    }
}
