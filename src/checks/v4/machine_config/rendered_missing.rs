use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};

use super::{describe, members, rollouts};
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions},
    model::{
        CURRENT_CONFIG, DESIRED_CONFIG, Facts, MASTER_POOL, Need, Node, ObjectRef, Part, Platform,
        Pool, Rollout,
    },
    plan::{Action, Impact, Plan, StageKind, Task},
};

pub struct RenderedConfigMissing;

impl Check for RenderedConfigMissing {
    fn needs(&self) -> &'static [Need] {
        &[Need::Nodes, Need::Platform(Part::RenderedConfigs)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Platform(Part::Pools)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let findings = rollouts(facts).filter_map(|(node, rollout)| {
            let dangling = dangling(facts.platform()?, rollout);
            let evidence = dangling.iter().map(|(key, name)| {
                Evidence::new(ObjectRef::node(&node.name), format!("{key}: {name}"))
            });
            let finding = Finding::new(&node.name, "names a rendered config that does not exist");
            (!dangling.is_empty()).then(|| finding.with(evidence).with([describe(node)]))
        });
        findings.collect()
    }

    /// The daemon acts on the annotations at once, whatever `maxUnavailable` says. So a run takes
    /// one node of a pool, and the next run waits until that node is done.
    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan =
            Plan::new("The node's daemon is degraded again. A reboot is not taken back.");
        let Some(platform) = facts.platform() else {
            return plan;
        };
        let mut taken: HashMap<&str, &str> = HashMap::new();
        let mut take_up = |node: &'_ str| {
            let pool = platform.all_pools().find(|pool| pool.nodes.iter().any(|it| it == node));
            let pool =
                pool.context("it is in no pool that was read, so no config is known for it")?;
            let node = facts.cluster.node(node).context("the node is gone")?;
            let busy = members(facts, pool)
                .find(|peer| peer.name != node.name && is_in_the_way(platform, pool, peer));
            let first = taken.get(pool.name.as_str()).copied();
            if let Some(peer) = first.or(busy.map(|peer| peer.name.as_str())) {
                bail!(
                    "the nodes of a pool must reboot one at a time; \
                     apply again once {peer} is Ready and its state is Done"
                );
            }
            let task = repointing(platform, pool, node)?;
            taken.insert(&pool.name, &node.name);
            Ok(task)
        };
        let tasks = findings
            .iter()
            .filter_map(|finding| plan.unless_declined(&finding.subject, take_up(&finding.subject)))
            .collect();
        plan.repair("Point each node at a config that exists", StageKind::OneAtATime, tasks);
        plan
    }
}

/// The annotations that name no MachineConfig, with their values. The daemon does nothing until
/// `currentConfig` is right, so that comes last.
fn dangling<'a>(platform: &Platform, rollout: &'a Rollout) -> Vec<(&'static str, &'a str)> {
    let both = [(DESIRED_CONFIG, &*rollout.desired), (CURRENT_CONFIG, &*rollout.current)];
    both.into_iter().filter(|(_, name)| platform.has_rendered_config(name) == Some(false)).collect()
}

/// Whether the peer is about to reboot or, among masters, is down for any reason.
fn is_in_the_way(platform: &Platform, pool: &Pool, peer: &Node) -> bool {
    let may_reboot = peer.rollout.as_ref().is_some_and(|rollout| {
        let was_repointed = rollout.reason.contains("not found");
        dangling(platform, rollout).is_empty()
            && rollout.state != "Done"
            && (was_repointed || !rollout.has_failed())
    });
    may_reboot || (pool.name == MASTER_POOL && !peer.ready)
}

fn repointing(platform: &Platform, pool: &Pool, node: &Node) -> Result<Task> {
    let rollout = node.rollout.as_ref().context("it has no machine config annotations")?;
    ensure!(
        !rollout.reason.contains("bootstrap"),
        "the installer rendered another config than the cluster does, which no annotation cures; \
         read /etc/machine-config-daemon/bootstrapconfigdiff on the node"
    );
    // A pause is not to be bypassed.
    let of_pool = if pool.paused { &pool.reached_config } else { &pool.wanted_config };
    let exists = |name: &&String| platform.has_rendered_config(name) == Some(true);
    let target = [&rollout.desired, of_pool].into_iter().find(exists).with_context(|| {
        format!("its pool's config, {of_pool}, is missing too; see why the pool does not render")
    })?;
    let steps = dangling(platform, rollout).into_iter().map(|(key, _)| {
        let reboot = Impact::RebootsInTurn { hosts: vec![node.name.clone()], at_once: 1 };
        Action::annotate(ObjectRef::node(&node.name), key, target).with([reboot])
    });
    Ok(Task::new(&node.name, steps))
}
