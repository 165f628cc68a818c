use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::{describe, pool_faults::custom_pools_of, rollouts};
use crate::{
    checks::v4::etcd,
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        CURRENT_CONFIG, ClusterOperator, ClusterVersion, Cx, DESIRED_CONFIG, Goal, Kind,
        MachineConfig, Need, Node, Pool, Rollout, Unknown,
    },
    plan::{Action, Impact, Plan, StageKind, Task},
};

pub struct RenderedConfigMissing;

impl Check for RenderedConfigMissing {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED, Pool::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[ClusterOperator::NEED, ClusterVersion::NEED, Need::Alerts]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        // Under a hosted control plane, nodes have the annotations, and there are no pools or configs.
        if cx.all::<Pool>().is_ok_and(|mut pools| pools.next().is_none()) {
            return Ok(Vec::new());
        }
        let findings = rollouts(cx).filter_map(|(node, rollout)| {
            let dangling = dangling(cx, rollout);
            let evidence = dangling.iter().map(|(key, name)| {
                Evidence::new(Node::named(&node.name), format!("{key}: {name}"))
            });
            let finding = Finding::new(&node.name, "names a rendered config that does not exist");
            (!dangling.is_empty()).then(|| finding.with(evidence).with([describe(node)]))
        });
        Ok(findings.collect())
    }

    /// The daemon acts on the annotations at once, whatever `maxUnavailable` says. So a run takes
    /// one node of a pool, and waits until that node is done.
    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("The node's daemon is degraded again. A reboot cannot be undone.");
        let pools: Vec<_> = cx.pools().map(|pool| (pool, pool.members(cx))).collect();
        let mut taken: HashMap<&str, &str> = HashMap::new();
        let mut task_for = |node: &'_ str| {
            let node = cx.get::<Node>(node)?.context("the node is gone")?;
            let (pool, members) = (pools.iter())
                .find(|(_, members)| members.iter().any(|it| it.name == node.name))
                .context("it is in no pool that was read, so no config is known for it")?;
            let busy =
                members.iter().find(|peer| peer.name != node.name && is_in_the_way(cx, pool, peer));
            let first = taken.get(pool.name.as_str()).copied();
            if let Some(peer) = first.or(busy.map(|peer| peer.name.as_str())) {
                bail!(
                    "the nodes of a pool must reboot one at a time; \
                     apply again once {peer} is Ready and its state is Done"
                );
            }
            let task = repointing(cx, pool, node)?;
            taken.insert(&pool.name, &node.name);
            Ok(task)
        };
        let tasks = findings
            .iter()
            .filter_map(|finding| {
                plan.unless_declined(&finding.subject, task_for(&finding.subject))
            })
            .collect();
        plan.repair("Point each node at a config that exists", StageKind::OneAtATime, tasks);
        plan
    }
}

/// The annotations that name no MachineConfig, with their values. The daemon does nothing until
/// `currentConfig` is right, so that comes last.
fn dangling<'a>(cx: Cx, rollout: &'a Rollout) -> Vec<(&'static str, &'a str)> {
    let both = [(DESIRED_CONFIG, &*rollout.desired), (CURRENT_CONFIG, &*rollout.current)];
    both.into_iter()
        .filter(|(_, name)| !name.is_empty() && matches!(cx.get::<MachineConfig>(name), Ok(None)))
        .collect()
}

/// Whether the peer is about to reboot or, among masters, is down for any reason.
fn is_in_the_way(cx: Cx, pool: &Pool, peer: &Node) -> bool {
    let may_reboot = peer.rollout.as_ref().is_some_and(|rollout| {
        let was_repointed = rollout.reason.contains("not found");
        dangling(cx, rollout).is_empty()
            && rollout.state != "Done"
            && (was_repointed || !rollout.has_failed())
    });
    may_reboot || (pool.hosts_etcd() && !peer.ready)
}

fn repointing(cx: Cx, pool: &Pool, node: &Node) -> Result<Task> {
    let rollout = node.rollout.as_ref().context("it has no machine config annotations")?;
    // Only newer daemons say "bootstrap".
    let is_installing = cx.cluster_version()?.is_some_and(|version| version.is_installing);
    ensure!(
        !is_installing && !rollout.reason.contains("bootstrap"),
        "the installer rendered another config than the cluster does, and no annotation repairs that; \
         read /etc/machine-config-daemon/bootstrapconfigdiff on the node"
    );
    ensure!(
        custom_pools_of(cx, node).len() < 2,
        "several pools select it, so its config is not known"
    );
    if pool.hosts_etcd() {
        etcd::require_healthy(cx)?;
    }
    // From the state Done, nothing would show that the daemon has acted on the change.
    ensure!(
        rollout.has_failed(),
        "its daemon has not reported the missing config; read the daemon's log"
    );
    // A pause is not to be bypassed.
    let of_pool = if pool.paused { &pool.reached_config } else { &pool.wanted_config };
    let exists =
        |name: &&String| !name.is_empty() && matches!(cx.get::<MachineConfig>(name), Ok(Some(_)));
    let target = [&rollout.desired, of_pool].into_iter().find(exists).with_context(|| {
        format!("its pool's config, {of_pool}, is missing too; see why the pool does not render")
    })?;
    let steps = dangling(cx, rollout).into_iter().map(|(key, _)| {
        let reboot = Impact::RebootsInTurn { hosts: vec![node.name.clone()], at_once: 1 };
        Action::annotate(Node::named(&node.name), key, target).with([reboot])
    });
    let done = Goal::NodeUpdated(node.name.clone()).into();
    Ok(Task::new(&node.name, steps.chain([done])).broken_before(true))
}
