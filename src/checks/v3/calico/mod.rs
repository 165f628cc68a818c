//! Calico as the cluster's network.

mod ds_ready_missing;
mod prerequisite_missing;
#[cfg(test)]
mod tests;

use crate::{
    engine::Registry,
    model::{Daemon, DaemonSet, Node},
    plan::Condition,
};

pub const CHECKS: Registry = &[
    ("calico-ds-ready-missing", &ds_ready_missing::CalicoDsReadyMissing),
    ("calico-prerequisite-missing", &prerequisite_missing::CalicoPrerequisiteMissing),
];

/// `None` where something else keeps the pod from ever being ready, so that waiting would prove nothing.
fn pod_is_ready(daemon: Daemon, set: &DaemonSet, node: &Node) -> Option<Condition> {
    let can_start =
        !node.silent && set.barring_taint(node).is_none() && set.missing_pull_secrets.is_empty();
    can_start.then(|| Condition::PodReady {
        namespace: daemon.namespace().to_owned(),
        labels: set.pod_labels.clone(),
        node: node.name.clone(),
    })
}
