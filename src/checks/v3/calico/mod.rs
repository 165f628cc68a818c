//! Calico as the cluster's network.

mod ds_ready_missing;
mod prerequisite_missing;
#[cfg(test)]
mod tests;

use crate::{
    engine::Registry,
    model::{Cx, DaemonSet, Node},
    plan::Condition,
};

pub const CHECKS: Registry = &[
    ("calico-ds-ready-missing", &ds_ready_missing::CalicoDsReadyMissing),
    ("calico-prerequisite-missing", &prerequisite_missing::CalicoPrerequisiteMissing),
];

/// The proof to wait for. `None` if another fault keeps the pod from becoming ready.
fn pod_is_ready(cx: Cx, set: &DaemonSet, node: &Node) -> Option<Condition> {
    let can_start = !node.silent
        && set.blocking_taint(node).is_none()
        && cx.missing_pull_secrets(set).is_empty();
    can_start.then(|| Condition::PodReady {
        namespace: set.namespace.clone(),
        labels: set.pod_labels.clone(),
        node: node.name.clone(),
    })
}
