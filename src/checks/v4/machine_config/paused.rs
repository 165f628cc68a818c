use anyhow::{Result, ensure};
use jiff::SignedDuration;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, Severity, subjects},
    model::{
        ClusterOperator, ClusterVersion, Cx, Kind, MASTER_POOL, MachineConfig, Need, Node, Pool,
        Unknown,
    },
    plan::{Action, Impact, Plan, StageKind, Task},
};

/// Operators such as SR-IOV's pause a pool while they work on a node.
const BRIEF_PAUSE: SignedDuration = SignedDuration::from_mins(30);

pub struct PoolPaused;

impl Check for PoolPaused {
    fn needs(&self) -> &'static [Need] {
        &[Pool::NEED, Node::NEED, ClusterVersion::NEED]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[ClusterOperator::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let may_have_nodes =
            |pool: &Pool| !pool.members(cx).is_empty() || cx.all::<Node>().is_err();
        let paused = cx.pools().filter(|pool| pool.paused && may_have_nodes(pool));
        Ok(paused.filter_map(|pool| finding(cx, pool)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "The pool is paused again. Nodes that have begun to update finish, and none goes back.",
        );
        let chosen = subjects(findings);
        plan.require(cx, Node::NEED);
        let tasks = cx
            .pools()
            .map(|pool| (pool.object().to_string(), pool))
            .filter(|(subject, _)| chosen.contains(subject.as_str()))
            .filter_map(|(subject, pool)| {
                plan.unless_declined(&subject, unpausing(cx, pool, &subject))
            })
            .collect();
        plan.repair("Unpause each pool", StageKind::OneAtATime, tasks);
        plan
    }
}

fn is_behind(pool: &Pool) -> bool {
    pool.wanted_config != pool.reached_config || pool.conditions.if_false("Updated").is_some()
}

fn finding(cx: Cx, pool: &Pool) -> Option<Finding> {
    let object = pool.object();
    let evidence = format!(
        "spec.paused is true; spec.configuration is {}, and status.configuration {}",
        pool.wanted_config, pool.reached_config
    );
    let finding = |summary| Finding::new(&object, summary).with([Evidence::new(&object, evidence)]);
    if cx.upgrade_to().is_some() {
        return Some(finding("is paused, so an update will leave its nodes behind"));
    }
    if !is_behind(pool) {
        return None;
    }
    let behind_since = pool.conditions.if_false("Updated").and_then(|condition| condition.since);
    Some(if cx.is_updating().unwrap_or(false) && pool.name != MASTER_POOL {
        finding("is paused during an update, as a canary or EUS update has it")
            .at_most(Severity::Info)
    } else if cx.age_of(behind_since) < BRIEF_PAUSE {
        finding("is paused, and has only just been given a new config").at_most(Severity::Info)
    } else {
        finding("is paused, so its nodes do not get a new config")
    })
}

fn unpausing(cx: Cx, pool: &Pool, subject: &str) -> Result<Task> {
    ensure!(
        pool.problems().next().is_none(),
        "the pool is degraded, and the pause may be what keeps the fault from its other nodes; \
         repair that first"
    );
    ensure!(
        pool.name == MASTER_POOL || !cx.is_updating()?,
        "an update is under way; let the control plane finish, then unpause the pool"
    );
    ensure!(
        !pool.wanted_config.is_empty() && cx.get::<MachineConfig>(&pool.wanted_config)?.is_some(),
        "{} was not found, and the nodes would be sent to it",
        pool.wanted_config
    );
    if pool.name == MASTER_POOL {
        let etcd = cx.get::<ClusterOperator>("etcd")?;
        ensure!(
            etcd.is_some_and(ClusterOperator::is_healthy),
            "etcd is not known to be healthy, and rebooting a master could cost it its quorum"
        );
    }
    // With nothing waiting, the reboots come with the next config.
    let hosts: Vec<_> = pool.members(cx).iter().map(|node| node.name.clone()).collect();
    let reboots = Impact::RebootsInTurn { at_once: pool.at_once(hosts.len()), hosts };
    let step = Action::set_field(pool.object(), &["spec", "paused"], false);
    Ok(Task::new(subject, [step.with([reboots])]))
}
