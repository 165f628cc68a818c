//! A pool that gives its nodes no new config.

use anyhow::{Result, ensure};

use super::reboots_of;
use crate::{
    checks::v4::simple::{Fix, Simple, object_called},
    engine::{Evidence, Finding, Severity},
    model::{
        ClusterOperator, ClusterVersion, Cx, Goal, Kind, MachineConfig, Need, Node, Pool, Unknown,
    },
    plan::{Action, Step},
};

/// Operators such as SR-IOV's pause a pool while they work on a node.
const BRIEF_PAUSE_MINUTES: i64 = 30;

pub const PAUSED: Simple = Simple::new(&[Pool::NEED, Node::NEED, ClusterVersion::NEED], detect).fixed_by(Fix {
    title: "Unpause each pool",
    undo_breaks: "The pool is paused again. Nodes that have begun to update finish, and none goes back.",
    also_uses: &[ClusterOperator::NEED, Need::Alerts],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let may_have_nodes = |pool: &Pool| !pool.members(cx).is_empty() || cx.all::<Node>().is_err();
    let paused = cx.pools().filter(|pool| pool.paused && may_have_nodes(pool));
    Ok(paused.filter_map(|pool| finding(cx, pool)).collect())
}

fn finding(cx: Cx, pool: &Pool) -> Option<Finding> {
    let behind_since = pool.conditions.if_false("Updated").and_then(|condition| condition.since);
    let is_updating = cx.is_updating().unwrap_or(false);
    let (summary, severity) = if cx.waits_for_eus_update(pool) {
        ("is paused for a control-plane-only (EUS) update", Severity::Info)
    } else if cx.upgrade_to().is_some() {
        ("is paused, so an update will leave its nodes behind", Severity::Warning)
    } else if is_updating && !pool.is_of_masters() {
        (
            "is paused during an update, so its nodes stay behind until it is unpaused",
            Severity::Info,
        )
    } else if is_updating {
        ("is paused, so the update cannot complete", Severity::Warning)
    } else if pool.wanted_config == pool.reached_config {
        return None;
    } else if cx.age_of(behind_since).as_mins() < BRIEF_PAUSE_MINUTES {
        ("is paused, and has only just been given a new config", Severity::Info)
    } else {
        ("is paused, so its nodes do not get a new config", Severity::Warning)
    };
    let object = pool.object();
    let evidence = format!(
        "spec.paused is true; spec.configuration is {}, and status.configuration {}",
        pool.wanted_config, pool.reached_config
    );
    Some(Finding::new(&object, summary).at_most(severity).with([Evidence::new(&object, evidence)]))
}

fn steps(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, pool) = object_called::<Pool>(cx, subject)?;
    ensure!(
        pool.is_of_masters() || !cx.is_updating()?,
        "an update is under way; let the control plane finish, then unpause the pool"
    );
    ensure!(
        !cx.waits_for_eus_update(pool),
        "it waits so that its nodes reboot only once; unpause it when the control plane has reached the EUS release"
    );
    ensure!(
        !pool.wanted_config.is_empty() && cx.get::<MachineConfig>(&pool.wanted_config)?.is_some(),
        "{} was not found, and the nodes would be sent to it",
        pool.wanted_config
    );
    // With nothing waiting, the reboots come with the next config.
    let unpause =
        Action::set_field(object, &["spec", "paused"], false).with([reboots_of(cx, pool)?]);
    Ok(vec![unpause, Goal::PoolUpdated { pool: pool.name.clone(), replacing: None }.into()])
}
