//! DaemonSets and their pods. Their scripts and environments are not kept.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    access::{Api, ApiError},
    model::{
        CONFIG_HASH_ANNOTATION, ConfigHash, Daemon, DaemonSet, Labels, NAMESPACE_SELECTOR,
        ObjectRef, Pod, PodState, Toleration, format_labels,
    },
};

pub fn read_daemon(api: &dyn Api, daemon: Daemon) -> Result<Option<DaemonSet>, ApiError> {
    // Every release of OpenShift 3 serves all DaemonSets under this one group.
    let Some(set) = api.get::<SetObject>(&daemon.object().path())? else {
        return Ok(None);
    };
    let Template { metadata, spec } = set.spec.template;
    let mut namespace = api.get::<Template>(&daemon.namespace_object().path())?.unwrap_or_default();
    let pull_secrets: Vec<_> =
        spec.image_pull_secrets.into_iter().map(|secret| secret.name).collect();
    let is_missing = |name: &&String| {
        matches!(
            api.get::<IgnoredAny>(
                &ObjectRef::new("v1", "secret", Some(daemon.namespace()), name).path()
            ),
            Ok(None)
        )
    };
    let mentions = |word: &str| {
        spec.containers
            .iter()
            .flat_map(|container| container.command.iter().chain(&container.args))
            .any(|text| text.contains(word))
    };
    Ok(Some(DaemonSet {
        config_hash: match (mentions(CONFIG_HASH_ANNOTATION), mentions("configs.tar")) {
            (false, _) => ConfigHash::Nothing,
            (true, false) => ConfigHash::OfNodeConfig,
            (true, true) => ConfigHash::OfArchive,
        },
        has_blank_image: spec.containers.iter().any(|container| container.image.trim().is_empty()),
        missing_pull_secrets: pull_secrets.iter().filter(is_missing).cloned().collect(),
        pull_secrets,
        namespace_selector: namespace.metadata.annotations.remove(NAMESPACE_SELECTOR),
        pods: read_pods(api, daemon.namespace(), &metadata.labels, None)?,
        pod_labels: metadata.labels,
        node_selector: spec.node_selector,
        tolerations: spec.tolerations,
    }))
}

/// By node, without those that have ended or are being deleted.
pub fn read_pods(
    api: &dyn Api,
    namespace: &str,
    labels: &Labels,
    node: Option<&str>,
) -> Result<BTreeMap<String, Pod>, ApiError> {
    let path = ObjectRef::new("v1", "pod", Some(namespace), "").collection_path();
    let (labels, on_node) = (
        format_labels(labels),
        node.map(|name| format!("spec.nodeName={name}")).unwrap_or_default(),
    );
    let placed = api.list::<PodObject, Placed>(
        &path,
        &[("labelSelector", &labels), ("fieldSelector", &on_node)],
    )?;
    let mut pods: Vec<_> = placed.into_iter().flatten().filter_map(|placed| placed.0).collect();
    pods.sort_by_key(|(_, pod)| (pod.is_ready(), pod.created_at));
    Ok(pods.into_iter().collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SetObject {
    spec: SetSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SetSpec {
    template: Template,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: TemplateMetadata,
    spec: TemplateSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TemplateMetadata {
    labels: Labels,
    annotations: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TemplateSpec {
    node_selector: Labels,
    tolerations: Vec<Toleration>,
    image_pull_secrets: Vec<Named>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    image: String,
    command: Vec<String>,
    args: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodObject {
    metadata: PodMetadata,
    spec: PodSpec,
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodMetadata {
    name: String,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStatus {
    phase: String,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerStatus {
    ready: bool,
    state: ContainerState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerState {
    waiting: Option<StateDetail>,
    running: Option<StateDetail>,
    terminated: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StateDetail {
    reason: String,
    started_at: Option<Timestamp>,
}

struct Placed(Option<(String, Pod)>);

impl From<PodObject> for Placed {
    fn from(PodObject { metadata, spec, status }: PodObject) -> Self {
        let is_alive = metadata.deletion_timestamp.is_none()
            && !matches!(status.phase.as_str(), "Failed" | "Succeeded");
        let created_at = metadata.creation_timestamp.unwrap_or_default();
        let pod = Pod {
            name: metadata.name,
            created_at,
            state: pod_state(&status.container_statuses, created_at),
        };
        Self(spec.node_name.filter(|_| is_alive).map(|node| (node, pod)))
    }
}

fn pod_state(containers: &[ContainerStatus], created_at: Timestamp) -> PodState {
    let waits_for = |reasons: &[&str]| {
        containers
            .iter()
            .filter_map(|container| container.state.waiting.as_ref())
            .any(|waiting| reasons.contains(&waiting.reason.as_str()))
    };
    let starts: Option<Vec<_>> = containers
        .iter()
        .map(|container| Some(container.state.running.as_ref()?.started_at.unwrap_or(created_at)))
        .collect();
    if waits_for(&["ErrImagePull", "ImagePullBackOff", "InvalidImageName"]) {
        PodState::CannotPull
    } else if waits_for(&["CrashLoopBackOff"])
        || containers.iter().any(|container| container.state.terminated.is_some())
    {
        PodState::Crashing
    } else if let Some(since) = starts.and_then(|starts| starts.into_iter().max()) {
        PodState::Running { since, ready: containers.iter().all(|container| container.ready) }
    } else {
        PodState::Starting
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_a_slow_pull_from_a_failed_one_and_from_a_crash() {
        let state = |states: &[serde_json::Value]| {
            let containers: Vec<_> = states
                .iter()
                .map(|state| {
                    serde_json::from_value(json!({ "ready": true, "state": state })).unwrap()
                })
                .collect();
            pod_state(&containers, Timestamp::UNIX_EPOCH)
        };
        let waiting = |reason| json!({ "waiting": { "reason": reason } });
        let running = || json!({ "running": {} });
        assert_eq!(state(&[]), PodState::Starting);
        assert_eq!(state(&[running(), waiting("ContainerCreating")]), PodState::Starting);
        assert_eq!(state(&[waiting("ImagePullBackOff")]), PodState::CannotPull);
        assert_eq!(state(&[running(), waiting("CrashLoopBackOff")]), PodState::Crashing);
        assert_eq!(
            state(&[running()]),
            PodState::Running { since: Timestamp::UNIX_EPOCH, ready: true }
        );
    }
}
