//! OpenShift 4's machines, their config pools, and the machine config daemon on each node.

mod daemon_failure;
mod machine_failed;
mod paused;
mod rendered_missing;

use itertools::Itertools;

use crate::{
    engine::{Evidence, Registry},
    model::{Budget, Cx, Kind, MASTER_POOL, Node, Pod, Pool, Rollout},
};

pub const CHECKS: Registry = &[
    (CONFIG_DRIFT, &daemon_failure::ConfigDrift),
    ("machine-failed", &machine_failed::MachineFailed),
    (MCP_PAUSED, &paused::PoolPaused),
    (OS_UPDATE_FAILS, &daemon_failure::OsUpdateFails),
    (RENDERED_CONFIG_MISSING, &rendered_missing::RenderedConfigMissing),
];

pub const CONFIG_DRIFT: &str = "mco-config-drift";
pub const MCP_PAUSED: &str = "mcp-paused";
pub const OS_UPDATE_FAILS: &str = "mco-os-update-fails";
pub const RENDERED_CONFIG_MISSING: &str = "mco-rendered-config-missing";

/// The checks whose finding for a node explains why its pool waits for it.
const NODE_FAULTS: [&str; 5] = [
    RENDERED_CONFIG_MISSING,
    CONFIG_DRIFT,
    OS_UPDATE_FAILS,
    "node-csr-pending",
    "node-disk-pressure",
];

fn rollouts(cx: Cx<'_>) -> impl Iterator<Item = (&Node, &Rollout)> {
    cx.seen::<Node>().filter_map(|node| Some((node, node.rollout.as_ref()?)))
}

/// Whether the node counts against its pool's `maxUnavailable`.
pub fn is_unavailable(node: &Node) -> bool {
    let is_busy = |it: &Rollout| it.current != it.desired || it.has_failed();
    !node.ready || node.unschedulable || node.rollout.as_ref().is_some_and(is_busy)
}

/// The findings that would explain why this pool does not move, as ids and subjects.
pub fn causes_of_delay(cx: Cx, pool: &Pool) -> Vec<(&'static str, String)> {
    // These only link findings to each other.
    let cx = cx.optional();
    let unavailable =
        pool.members(cx).into_iter().filter(|node| is_unavailable(node)).collect_vec();
    let is_drained = |pod: &Pod| {
        unavailable.iter().any(|it| it.unschedulable && pod.node.as_ref() == Some(&it.name))
    };
    let budgets =
        cx.seen::<Budget>().filter(|it| it.blocked_pods(cx).into_iter().flatten().any(is_drained));
    let faults = unavailable.iter().flat_map(|node| NODE_FAULTS.map(|id| (id, node.name.clone())));
    let mut causes =
        budgets.map(|it| ("pdb-blocks-drain", it.object.to_string())).chain(faults).collect_vec();
    // Only the masters' pool is one that the operator itself waits for.
    if pool.name == MASTER_POOL {
        causes.push((MCP_PAUSED, pool.object().to_string()));
    }
    causes
}

/// Where the node stands in its rollout.
pub fn describe(node: &Node) -> Evidence {
    let mut words = Vec::new();
    if let Some(Rollout { current, desired, state, is_draining, .. }) = &node.rollout {
        words.push(format!("state {state}"));
        words.extend((current != desired).then(|| format!("going from {current} to {desired}")));
        words.extend(is_draining.then(|| "not yet drained".to_owned()));
    }
    words.extend(node.unschedulable.then(|| "cordoned".to_owned()));
    words.extend((!node.ready).then(|| "not Ready".to_owned()));
    let mut text = words.join(", ");
    if let Some(rollout) = node.rollout.as_ref().filter(|it| !it.reason.is_empty()) {
        text = format!("{text}: {}", rollout.reason);
    }
    Evidence::new(Node::named(&node.name), text)
}
