use anyhow::{Result, ensure};
use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    model::{Facts, MASTER_POOL, Need, Part, Platform, Pool},
    plan::{Action, Impact, Plan, StageKind, Task},
};

/// Operators such as SR-IOV's pause a pool while they work on a node.
const BRIEF_PAUSE: SignedDuration = SignedDuration::from_mins(30);

pub struct PoolPaused;

impl Check for PoolPaused {
    fn needs(&self) -> &'static [Need] {
        &[Need::Platform(Part::Pools), Need::Nodes]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::Platform(Part::Operators), Need::Platform(Part::RenderedConfigs)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(platform) = facts.platform() else {
            return Vec::new();
        };
        let may_have_nodes =
            |pool: &Pool| !pool.nodes.is_empty() || facts.cluster.nodes.known().is_none();
        let paused = platform.all_pools().filter(|pool| pool.paused && may_have_nodes(pool));
        paused.filter_map(|pool| finding(facts, platform, pool)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "The pool is paused again. Nodes that have begun to update finish, and none goes back.",
        );
        let (Some(platform), chosen) = (facts.platform(), subjects(findings)) else {
            return plan;
        };
        plan.require(facts, Need::Nodes);
        let tasks = platform
            .all_pools()
            .map(|pool| (pool.object().to_string(), pool))
            .filter(|(subject, _)| chosen.contains(subject.as_str()))
            .filter_map(|(subject, pool)| {
                plan.unless_declined(&subject, unpausing(platform, pool, &subject))
            })
            .collect();
        plan.repair("Unpause each pool", StageKind::OneAtATime, tasks);
        plan
    }
}

fn is_behind(pool: &Pool) -> bool {
    pool.wanted_config != pool.reached_config || pool.conditions.if_false("Updated").is_some()
}

fn finding(facts: &Facts, platform: &Platform, pool: &Pool) -> Option<Finding> {
    let object = pool.object();
    let evidence = format!(
        "spec.paused is true; spec.configuration is {}, and status.configuration {}",
        pool.wanted_config, pool.reached_config
    );
    let finding = |summary| Finding::new(&object, summary).with([Evidence::new(&object, evidence)]);
    if facts.upgrade_to.is_some() {
        return Some(finding("is paused, so an update will leave its nodes behind"));
    }
    if !is_behind(pool) {
        return None;
    }
    let behind_since = pool.conditions.if_false("Updated").and_then(|condition| condition.since);
    Some(if platform.is_updating() && pool.name != MASTER_POOL {
        finding("is paused during an update, as a canary or EUS update has it")
            .at_most(Severity::Info)
    } else if facts.age_of(behind_since) < BRIEF_PAUSE {
        finding("is paused, and has only just been given a new config").at_most(Severity::Info)
    } else {
        finding("is paused, and holds a new config back from its nodes")
    })
}

fn unpausing(platform: &Platform, pool: &Pool, subject: &str) -> Result<Task> {
    ensure!(
        pool.complaints().next().is_none(),
        "the pool is degraded, and the pause may be what keeps the fault from its other nodes; \
         repair that first"
    );
    ensure!(
        pool.name == MASTER_POOL || !platform.is_updating(),
        "an update is under way; let the control plane finish, then unpause the pool"
    );
    ensure!(
        platform.has_rendered_config(&pool.wanted_config) == Some(true),
        "{} was not found, and the nodes would be sent to it",
        pool.wanted_config
    );
    if pool.name == MASTER_POOL {
        let etcd = platform.all_operators().find(|operator| operator.name == "etcd");
        ensure!(
            etcd.is_some_and(|etcd| etcd.complaints().next().is_none()),
            "etcd is not known to be healthy, and rebooting a master could cost it its quorum"
        );
    }
    // With nothing waiting, the reboots come with the next config.
    let reboots =
        Impact::RebootsInTurn { hosts: pool.nodes.clone(), at_once: pool.max_unavailable };
    let step = Action::set_field(pool.object(), &["spec", "paused"], false);
    Ok(Task::new(subject, [step.with([reboots])]))
}
