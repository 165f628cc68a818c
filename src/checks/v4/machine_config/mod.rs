//! OpenShift 4's machine config pools, and the machine config daemon on each node.

mod daemon_failure;
mod paused;
mod pool_faults;
mod rendered_missing;
mod runc;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{etcd, nodes};
use crate::{
    engine::{Evidence, Registry},
    model::{Budget, Cx, Kind, MASTER_POOL, Node, Pod, Pool, Rollout, UnsettledAttachment},
    plan::Impact,
};

pub const CHECKS: Registry = &[
    ("master-pool-max-unavailable", &pool_faults::MASTERS_AT_ONCE),
    (CONFIG_DRIFT, &daemon_failure::Class::Drift),
    (DRAIN_FAILS, &daemon_failure::Class::Drain),
    (NODE_DEGRADED, &daemon_failure::Class::Other),
    (OS_UPDATE_FAILS, &daemon_failure::Class::OsUpdate),
    (RENDERED_CONFIG_MISSING, &rendered_missing::RenderedConfigMissing),
    (UNRECONCILABLE, &daemon_failure::Class::Unreconcilable),
    (MCP_PAUSED, &paused::PAUSED),
    ("node-in-two-pools", &pool_faults::TWO_POOLS),
    ("runc-deprecated", &runc::PINNED),
];

pub const MCP_PAUSED: &str = "mcp-paused";
const CONFIG_DRIFT: &str = "mco-config-drift";
const DRAIN_FAILS: &str = "mco-drain-fails";
const NODE_DEGRADED: &str = "mco-node-degraded";
const OS_UPDATE_FAILS: &str = "mco-os-update-fails";
const RENDER_FAILS: &str = "mco-render-fails";
const RENDERED_CONFIG_MISSING: &str = "mco-rendered-config-missing";
const UNRECONCILABLE: &str = "mco-unreconcilable-config";

/// The checks whose finding for a node explains why its pool waits for it, the likeliest first.
const NODE_FAULTS: [&str; 11] = [
    RENDERED_CONFIG_MISSING,
    UNRECONCILABLE,
    CONFIG_DRIFT,
    OS_UPDATE_FAILS,
    DRAIN_FAILS,
    NODE_DEGRADED,
    "node-csr-pending",
    "node-disk-pressure",
    nodes::NOT_READY[0],
    nodes::NOT_READY[1],
    nodes::CORDONED,
];

fn rollouts(cx: Cx<'_>) -> impl Iterator<Item = (&Node, &Rollout)> {
    cx.seen::<Node>().filter_map(|node| Some((node, node.rollout.as_deref()?)))
}

/// The guards of a fix that makes a pool reboot its nodes, and those reboots.
fn reboots_of(cx: Cx, pool: &Pool) -> Result<Impact> {
    ensure!(
        pool.problems().next().is_none(),
        "the pool is degraded, and the fault could reach its other nodes; repair that first"
    );
    let hosts = pool.members(cx).iter().map(|node| node.name.clone()).collect_vec();
    if pool.hosts_etcd() {
        etcd::require_healthy(cx)?;
        ensure!(
            pool.at_once(hosts.len()) == 1,
            "the pool would reboot several masters at once; set its maxUnavailable to 1"
        );
    }
    cx.require(Node::NEED)?;
    Ok(Impact::RebootsInTurn { at_once: pool.at_once(hosts.len()), hosts })
}

/// The findings that would explain why this node is not drained.
fn causes_of_failed_drain(cx: Cx, node: &Node) -> Vec<(&'static str, String)> {
    let is_on_it = |pod: &Pod| pod.node.as_ref() == Some(&node.name);
    let budgets =
        cx.seen::<Budget>().filter(|it| it.blocked_pods(cx).into_iter().flatten().any(is_on_it));
    let volumes = cx.seen::<UnsettledAttachment>().filter(|it| it.node == node.name);
    (budgets.map(|it| ("pdb-blocks-drain", it.object.to_string())))
        .chain(volumes.map(|it| (nodes::ATTACHMENT_STUCK, it.object.to_string())))
        .collect()
}

/// The findings that would explain why this pool does not move, as ids and subjects.
pub fn causes_of_delay(cx: Cx, pool: &Pool) -> Vec<(&'static str, String)> {
    // These only link findings to each other.
    let cx = cx.optional();
    let unavailable =
        pool.members(cx).into_iter().filter(|node| node.is_unavailable()).collect_vec();
    let draining = unavailable.iter().filter(|node| node.unschedulable);
    let faults = NODE_FAULTS
        .into_iter()
        .flat_map(|id| unavailable.iter().map(move |it| (id, it.name.clone())));
    let mut causes =
        draining.flat_map(|node| causes_of_failed_drain(cx, node)).chain(faults).collect_vec();
    causes.push((RENDER_FAILS, pool.object().to_string()));
    // Only the masters' pool is one that the operator itself waits for.
    if pool.name == MASTER_POOL {
        causes.push((MCP_PAUSED, pool.object().to_string()));
    }
    causes
}

/// Where the node stands in its rollout.
pub fn describe(node: &Node) -> Evidence {
    let mut words = Vec::new();
    if let Some(Rollout { current, desired, state, is_draining, .. }) = node.rollout.as_deref() {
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
