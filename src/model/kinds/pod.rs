//! The platform's pods, and those that another object selects. Of their `spec`, which holds environments, only the node
//! is parsed.

use std::{collections::BTreeMap, fmt};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{self as core, ContainerStatus, PodStatus};
use serde::{Deserialize, Serialize};

use crate::model::{
    Gathered, Kind, Labels, ObjectRef, RawObject, Resource, Scope, created_at, log_tail,
    platform::is_of_platform, quotable, timestamp,
};

/// A pod that has not ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub name: String,
    pub created_at: Timestamp,
    pub labels: Labels,
    /// `None` until it is scheduled.
    pub node: Option<String>,
    /// The kind of its controller, such as `StatefulSet`.
    pub owner: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_being_deleted: bool,
    /// Its phase is `Pending`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_pending: bool,
    pub state: PodState,
    /// By its `Ready` condition. A pod that is being deleted counts as not ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unready_since: Option<Timestamp>,
    /// Why it is not ready. Only for a pod of the platform.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Box<PodTrouble>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PodTrouble {
    /// The first that is not ready. `None` for a pod that has none yet.
    pub container: Option<String>,
    /// What the kubelet or the scheduler says.
    pub message: Option<String>,
    /// The image of that container.
    pub image: Option<String>,
    /// The container's last lines.
    pub log: Vec<String>,
}

impl PodTrouble {
    fn of(status: &PodStatus) -> Self {
        let containers = status.init_container_statuses.iter().chain(&status.container_statuses);
        let Some(container) = containers.flatten().find(|container| !container.ready) else {
            let mut failed = status.conditions.iter().flatten().filter(|it| it.status == "False");
            let message = failed.find_map(|it| it.message.as_deref()).map(quotable);
            return Self { message, ..Self::default() };
        };
        let mut states = container.state.iter().chain(&container.last_state);
        let waiting = container.state.as_ref().and_then(|state| state.waiting.as_ref());
        let ending = states.find_map(|state| state.terminated.as_ref());
        Self {
            container: Some(container.name.clone()),
            image: Some(container.image.clone()),
            message: waiting.and_then(|it| it.message.as_deref()).map(quotable),
            log: ending.and_then(|it| it.message.as_deref()).map(log_tail).unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PodState {
    #[default]
    Starting,
    CannotPull,
    Crashing,
    Running {
        since: Timestamp,
        ready: bool,
    },
}

impl Pod {
    /// Whether all of its containers run and are ready.
    pub fn is_ready(&self) -> bool {
        matches!(self.state, PodState::Running { ready: true, .. })
    }

    pub fn is_owned_by(&self, kind: &str) -> bool {
        self.owner.as_deref() == Some(kind)
    }

    /// For each node, the pod that is furthest along. Pods that are being deleted are left out.
    pub fn by_node(mut pods: Vec<&Self>) -> BTreeMap<&str, &Self> {
        pods.retain(|pod| !pod.is_being_deleted);
        pods.sort_by_key(|pod| (pod.is_ready(), pod.created_at));
        pods.into_iter().filter_map(|pod| Some((pod.node.as_deref()?, pod))).collect()
    }
}

impl PodState {
    fn of(containers: &[ContainerStatus], created_at: Timestamp) -> Self {
        let states = || containers.iter().filter_map(|container| container.state.as_ref());
        let waits_for = |reasons: &[&str]| {
            let mut actual = states().filter_map(|state| state.waiting.as_ref()?.reason.as_deref());
            actual.any(|reason| reasons.contains(&reason))
        };
        let started_at = |container: &ContainerStatus| {
            let running = container.state.as_ref()?.running.as_ref()?;
            Some(timestamp(&running.started_at).unwrap_or(created_at))
        };
        let starts: Option<Vec<_>> = containers.iter().map(started_at).collect();
        if waits_for(&["ErrImagePull", "ImagePullBackOff", "InvalidImageName"]) {
            Self::CannotPull
        } else if waits_for(&["CrashLoopBackOff"]) || states().any(|it| it.terminated.is_some()) {
            Self::Crashing
        } else if let Some(since) = starts.and_then(|starts| starts.into_iter().max()) {
            Self::Running { since, ready: containers.iter().all(|container| container.ready) }
        } else {
            Self::Starting
        }
    }
}

impl fmt::Display for PodState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Starting => "is starting, or pulling its image",
            Self::CannotPull => "cannot pull its image",
            Self::Crashing => "keeps crashing",
            Self::Running { ready: false, .. } => "is running, and not ready",
            Self::Running { ready: true, .. } => "is running",
        })
    }
}

/// The other containers only wait while an init container has not finished.
fn deciding_containers(status: PodStatus) -> Vec<ContainerStatus> {
    let is_pending = status.phase.as_deref() == Some("Pending");
    let mut init = status.init_container_statuses.into_iter().flatten();
    match init.find(|it| is_pending && !it.ready) {
        Some(unfinished) => vec![unfinished],
        None => status.container_statuses.unwrap_or_default(),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    node_name: Option<String>,
}

impl Kind for Pod {
    const RESOURCE: Resource = Resource::built_in::<core::Pod>();
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<Placement, PodStatus>;

    fn trim(object: ObjectRef, RawObject { metadata, spec, status }: Self::Raw) -> Option<Self> {
        let status = status.unwrap_or_default();
        if matches!(status.phase.as_deref(), Some("Failed" | "Succeeded")) {
            return None;
        }
        let (created_at, deleted_at) =
            (created_at(&metadata), timestamp(&metadata.deletion_timestamp));
        let unready_since = match status.conditions.iter().flatten().find(|it| it.type_ == "Ready")
        {
            Some(ready) if ready.status == "True" => deleted_at,
            ready => ready.and_then(|it| timestamp(&it.last_transition_time)).or(Some(created_at)),
        };
        let is_platform =
            is_of_platform(object.namespace.as_deref().unwrap_or_default(), &object.name);
        let trouble = unready_since.filter(|_| is_platform).map(|_| PodTrouble::of(&status).into());
        let owners = metadata.owner_references.into_iter().flatten();
        Some(Self {
            name: object.name,
            created_at,
            labels: metadata.labels.unwrap_or_default(),
            node: spec.and_then(|it| it.node_name),
            owner: owners.max_by_key(|it| it.controller).map(|it| it.kind),
            is_being_deleted: deleted_at.is_some(),
            is_pending: status.phase.as_deref() == Some("Pending"),
            state: PodState::of(&deciding_containers(status), created_at),
            unready_since,
            trouble,
        })
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }

    fn labels(&self) -> Option<&Labels> {
        Some(&self.labels)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn tells_a_slow_pull_from_a_failed_one_and_from_a_crash() {
        let state = |states: &[Value]| {
            let container =
                |state| serde_json::from_value(json!({ "ready": true, "state": state }));
            let containers: Vec<_> = states.iter().map(|it| container(it).unwrap()).collect();
            PodState::of(&containers, Timestamp::UNIX_EPOCH)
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
