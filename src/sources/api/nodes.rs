//! Node objects, cut down to what checks use as they are parsed.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::platform::RolloutAnnotations;
use crate::{
    access::{Api, ApiError},
    model::{Labels, Node, ObjectRef, Release, Runtime, Taint},
};

/// In the words of the Docker shim, and of CRI-O.
const NO_CNI: [&str; 2] = ["cni config uninitialized", "Missing CNI default network"];

pub fn read_nodes(api: &dyn Api) -> Result<BTreeMap<String, Node>, ApiError> {
    let nodes = api.list::<NodeObject, Node>("/api/v1/nodes", &[])?.unwrap_or_default();
    Ok(nodes.into_iter().map(|node| (node.name.clone(), node)).collect())
}

pub fn read_node(api: &dyn Api, name: &str) -> Result<Option<Node>, ApiError> {
    Ok(api.get::<NodeObject>(&ObjectRef::node(name).path())?.map(Node::from))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeObject {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    creation_timestamp: Option<Timestamp>,
    labels: Labels,
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
struct Annotations {
    #[serde(rename = "node.openshift.io/md5sum")]
    config_hash: Option<String>,
    #[serde(flatten)]
    rollout: RolloutAnnotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    taints: Vec<DatedTaint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DatedTaint {
    #[serde(flatten)]
    taint: Taint,
    time_added: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    addresses: Vec<Address>,
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Deserialize)]
struct Address {
    address: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    last_heartbeat_time: Option<Timestamp>,
    last_transition_time: Option<Timestamp>,
    #[serde(default)]
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    container_runtime_version: String,
    kubelet_version: String,
}

impl From<NodeObject> for Node {
    fn from(NodeObject { metadata, spec, status }: NodeObject) -> Self {
        let ready = status.conditions.iter().find(|condition| condition.r#type == "Ready");
        let cordon =
            spec.taints.iter().find(|it| it.taint.key == "node.kubernetes.io/unschedulable");
        let down_since =
            ready.filter(|it| it.status != "True").and_then(|it| it.last_transition_time);
        let out_of_service_since =
            cordon.and_then(|it| it.time_added).into_iter().chain(down_since).min();
        let since = |condition: &Condition| condition.last_transition_time.unwrap_or_default();
        let disk_pressure = (status.conditions.iter())
            .find(|condition| condition.r#type == "DiskPressure" && condition.status == "True");
        let without_cni = ready.filter(|condition| {
            condition.status == "False" && NO_CNI.iter().any(|it| condition.message.contains(it))
        });
        Self {
            rollout: metadata.annotations.rollout.into_rollout(out_of_service_since),
            name: metadata.name,
            created_at: metadata.creation_timestamp.unwrap_or_default(),
            labels: metadata.labels,
            taints: spec.taints.into_iter().map(|dated| dated.taint).collect(),
            unschedulable: spec.unschedulable,
            ready: ready.is_some_and(|condition| condition.status == "True"),
            silent: ready.is_none_or(|condition| condition.status == "Unknown"),
            heartbeat: ready.and_then(|condition| condition.last_heartbeat_time),
            changed_at: ready.and_then(|condition| condition.last_transition_time),
            running_release: Release::of_build(&status.node_info.kubelet_version),
            runtime: match status.node_info.container_runtime_version.split_once("://") {
                Some(("docker", _)) => Some(Runtime::Docker),
                Some(("cri-o", _)) => Some(Runtime::Crio),
                _ => None,
            },
            disk_pressure_since: disk_pressure.map(since),
            without_cni_since: without_cni.map(since),
            config_hash: metadata.annotations.config_hash,
            synced_to: Vec::new(),
            addresses: status.addresses.into_iter().map(|entry| entry.address).collect(),
        }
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
        let object = json!({ "status": { "conditions": [condition] } });
        serde_json::from_value::<NodeObject>(object).unwrap().into()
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
