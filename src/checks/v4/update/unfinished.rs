//! What the ClusterVersion says about the last update, short of its being stuck.

use super::{signature, stalled::has_given_up};
use crate::{
    checks::v4::{operators::OPERATOR_DEGRADED, quote, simple::Simple},
    engine::{Evidence, Finding, Severity},
    model::{ClusterOperator, ClusterVersion, Cx, Kind, Node, Pool, Release, Unknown},
};

pub const IN_PROGRESS: Simple = Simple::new(
    &[ClusterVersion::NEED, ClusterOperator::NEED, Pool::NEED, Node::NEED],
    in_progress,
);
pub const NEVER_COMPLETED: Simple = Simple::new(&[ClusterVersion::NEED], never_completed);
pub const FAILING: Simple = Simple::new(&[ClusterVersion::NEED], failing);

fn in_progress(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    if cx.upgrade_to().is_none() {
        return Ok(Vec::new());
    }
    let rolling = cx.pools().filter(|pool| !pool.paused).filter_map(|pool| {
        let updating = pool.conditions.if_true("Updating");
        // The conditions follow a new config only after a while. A degraded pool is `update-stalled`.
        let is_moving =
            |node: &&Node| node.rollout.as_ref().is_some_and(|it| it.current != it.desired);
        let has_begun = pool.problems().next().is_none()
            && (pool.is_behind() || pool.members(cx).iter().any(is_moving));
        let configs =
            Evidence::new(pool.object(), format!("its nodes are to get {}", pool.wanted_config));
        (updating.is_some() || has_begun).then(|| {
            Finding::new(pool.object(), "is still updating its nodes")
                .with(quote(&pool.object(), updating))
                .with(updating.is_none().then_some(configs))
        })
    });
    let object = ClusterVersion::object();
    let own = cx.cluster_version().ok().flatten().and_then(|version| {
        let progress = version.conditions.if_true("Progressing");
        let summary = match &version.unfinished {
            Some(update) => format!("the update to {} is under way", update.version),
            None if progress.is_some() => "an update is under way".to_owned(),
            None if version.has_waiting_request => {
                "another update was requested, and has not begun".to_owned()
            }
            None => return None,
        };
        Some(Finding::new(&object, summary).with(quote(&object, progress)))
    });
    let running = own.into_iter().chain(rolling).map(|it| it.advising("Let it finish first."));
    Ok(running.chain(operators_left_behind(cx)).collect())
}

/// Those that are still at an earlier minor release, although the update counts as complete.
fn operators_left_behind(cx: Cx) -> Vec<Finding> {
    let finished = cx.cluster_version().ok().flatten().filter(|it| it.unfinished.is_none());
    let Some(release) = finished.and_then(|it| it.release) else { return Vec::new() };
    let finding = |operator: &ClusterOperator| {
        let version = operator.version.as_ref()?;
        version
            .parse()
            .ok()
            .filter(|own: &Release| own.major() == release.major() && *own < release)?;
        let finding = Finding::new(operator.object(), format!("has not reached {release}"))
            .with([Evidence::new(operator.object(), format!("is still at {version}"))]);
        Some(finding.advising("Read its conditions, and its operator's log."))
    };
    cx.seen::<ClusterOperator>().filter_map(finding).collect()
}

fn never_completed(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let object = ClusterVersion::object();
    let finding = cx.cluster_version()?.and_then(|version| {
        let (earlier, present) =
            (version.abandoned.as_ref()?, &version.unfinished.as_ref()?.version);
        let summary = format!(
            "the update to {earlier} never completed, and that to {present} began on top of it"
        );
        Some(
            Finding::new(&object, summary)
                .with([Evidence::new(&object, format!("history: {earlier} is Partial"))]),
        )
    });
    Ok(Vec::from_iter(finding))
}

fn failing(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let Some(version) = cx.cluster_version()?.filter(|it| signature::refusal(it).is_none()) else {
        return Ok(Vec::new());
    };
    let conditions = &version.conditions;
    let Some(failure) = conditions.if_true("Failing").or(conditions.if_true("Invalid")) else {
        return Ok(Vec::new());
    };
    let has_lasted = has_given_up(cx, failure);
    // `update-stalled` reports that.
    if version.unfinished.is_some() && has_lasted && failure.kind == "Failing" {
        return Ok(Vec::new());
    }
    let object = ClusterVersion::object();
    let blamed = cx.optional().seen::<ClusterOperator>().filter(|it| version.waits_for(&it.name));
    let finding = Finding::new(&object, format!("it reports {}=True", failure.kind))
        .with(quote(&object, [failure]))
        .with_message(failure)
        .following(blamed.map(|operator| (OPERATOR_DEGRADED, operator.object())));
    Ok(vec![if has_lasted || cx.upgrade_to().is_some() {
        finding
    } else {
        finding.at_most(Severity::Info)
    }])
}
