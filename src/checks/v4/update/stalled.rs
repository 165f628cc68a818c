use itertools::Itertools;
use jiff::SignedDuration;

use super::{UPDATE_STALLED, UPGRADEABLE_FALSE, VERSION_OPERATOR_DOWN, signature};
use crate::{
    checks::v4::{
        machine_config::{MCP_PAUSED, causes_of_delay, describe},
        operators::OPERATOR_DEGRADED,
        quote,
    },
    engine::{Check, Evidence, Finding},
    model::{
        ClusterOperator, ClusterVersion, Cx, Kind, MASTER_POOL, Need, Node, Pool, StatusCondition,
        Unknown, Update, VersionOperator,
    },
};

/// Operators retry, so a failure must last before it counts.
const LASTING_FAILURE: SignedDuration = SignedDuration::from_mins(15);
/// The machine config daemon gives up on a drain after this long.
const LONGEST_NODE_UPDATE: SignedDuration = SignedDuration::from_hours(1);
/// The control plane takes one to two hours. ClusterVersion does not wait for the other pools.
const LONGEST_UPDATE: SignedDuration = SignedDuration::from_hours(3);
const MOST_NAMED: usize = 10;

pub struct UpdateStalled;

impl Check for UpdateStalled {
    fn needs(&self) -> &'static [Need] {
        &[ClusterVersion::NEED, ClusterOperator::NEED, Pool::NEED, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let pools = cx.pools().filter_map(|pool| stuck_pool(cx, pool));
        let version =
            cx.cluster_version().ok().flatten().filter(|it| signature::refusal(it).is_none());
        let update = version.and_then(|version| match &version.unfinished {
            Some(update) => stuck_update(cx, version, update),
            None => refused_update(cx, version),
        });
        Ok(pools.chain(update).collect())
    }
}

fn has_lasted(cx: Cx, condition: &StatusCondition) -> bool {
    cx.age_of(condition.since) >= LASTING_FAILURE
}

/// The cluster version operator reports a degraded operator only after it has waited 40 minutes.
pub(super) fn has_given_up(cx: Cx, failure: &StatusCondition) -> bool {
    has_lasted(cx, failure) || failure.reason.ends_with("Degraded")
}

fn stuck_pool(cx: Cx, pool: &Pool) -> Option<Finding> {
    let object = pool.object();
    let members = pool.members(cx);
    let unavailable = members.iter().copied().filter(|node| node.is_unavailable()).collect_vec();
    let updating = pool.conditions.if_true("Updating").filter(|_| !pool.paused);
    // The grace period does not apply to the question whether an upgrade may start.
    let is_asked = cx.upgrade_to().is_some();
    let finding = if pool.problems().any(|it| is_asked || has_lasted(cx, it)) {
        Finding::new(&object, "is degraded, so its nodes cannot all be updated")
    } else {
        let running_for = cx.age_of(updating?.since);
        let is_overdue = |node: &&Node| {
            let since = node.rollout.as_ref().and_then(|it| it.out_of_service_since);
            since.is_some() && cx.age_of(since).min(running_for) >= LONGEST_NODE_UPDATE
        };
        let updated = members
            .iter()
            .filter_map(|node| node.rollout.as_ref())
            .filter(|rollout| rollout.current == pool.wanted_config);
        let turns = i32::try_from(updated.count() + 2).ok()?;
        if unavailable.iter().any(is_overdue) {
            Finding::new(&object, "has been waiting for a node for over an hour")
        } else if running_for >= LONGEST_NODE_UPDATE * turns && !members.is_empty() {
            Finding::new(&object, "is taking over an hour for each node").suspected()
        } else {
            return None;
        }
    };
    Some(
        Finding { progress: pool.is_behind().then(|| pool.progress(cx)), ..finding }
            .with(quote(&object, pool.problems().chain(updating)))
            .with(unavailable.into_iter().take(MOST_NAMED).map(describe))
            .following(causes_of_delay(cx, pool)),
    )
}

/// The release was not even loaded: it cannot be pulled, or a precondition objects.
fn refused_update(cx: Cx, version: &ClusterVersion) -> Option<Finding> {
    let refusal = version.conditions.if_false("ReleaseAccepted").filter(|it| has_lasted(cx, it))?;
    let object = ClusterVersion::object();
    let objection =
        (refusal.reason == "PreconditionChecks").then_some((UPGRADEABLE_FALSE, &object));
    let finding = Finding::new(&object, "the requested update has not begun");
    let progress = Some("the requested release has not been accepted".to_owned());
    Some(Finding { progress, ..finding }.with(quote(&object, [refusal])).following(objection))
}

fn stuck_update(cx: Cx, version: &ClusterVersion, update: &Update) -> Option<Finding> {
    let (object, conditions) = (ClusterVersion::object(), &version.conditions);
    let failure = conditions.if_true("Failing").or(conditions.if_false("ReleaseAccepted"));
    let subject = format!("the update to {}", update.version);
    let finding = if failure.is_some_and(|it| has_given_up(cx, it)) {
        Finding::new(&object, format!("{subject} is failing"))
    } else if conditions.get("Failing").is_some_and(|it| it.reason == "SlowClusterOperator") {
        Finding::new(&object, format!("{subject} waits for an operator for longer than usual"))
            .suspected()
    } else if cx.age_of(update.started_at) >= LONGEST_UPDATE {
        Finding::new(&object, format!("{subject} has run for over three hours")).suspected()
    } else {
        return None;
    };
    let quoted = [
        conditions.get("Progressing"),
        conditions.get("Failing").filter(|it| it.status != "False"),
        conditions.if_false("ReleaseAccepted"),
    ];
    let quoted = quoted.into_iter().flatten().collect_vec();

    // Operators are updated in turn, so most that lag only wait for those that ClusterVersion names.
    let behind =
        cx.seen::<ClusterOperator>().filter(|it| it.version.as_ref() != Some(&update.version));
    let (named, others): (Vec<_>, Vec<_>) = behind.partition(|it| version.waits_for(&it.name));
    let lagging = if named.is_empty() { others } else { named };
    let masters = cx.pools().filter(|pool| pool.name == MASTER_POOL).collect_vec();
    let nodes = masters.iter().flat_map(|pool| pool.members(cx)).filter(|it| it.is_unavailable());
    let blamed = cx.seen::<ClusterOperator>().filter(|it| version.waits_for(&it.name));
    // Only this one waits for the pools, so another's own fault is the first cause.
    let (of_pools, blamed): (Vec<_>, Vec<_>) = blamed.partition(|it| it.name == "machine-config");
    Some(
        Finding { progress: cx.update_progress(), ..finding }
            .with(quote(&object, quoted))
            .with(lagging.iter().take(MOST_NAMED).map(|it| lag_of(it).into_detail()))
            .with(nodes.map(describe))
            .following([(VERSION_OPERATOR_DOWN, VersionOperator::object())])
            .following(blamed.iter().map(|it| (OPERATOR_DEGRADED, it.object())))
            .following(
                masters
                    .iter()
                    .flat_map(|it| [UPDATE_STALLED, MCP_PAUSED].map(|id| (id, it.object()))),
            )
            .following(
                of_pools.into_iter().chain(lagging).map(|it| (OPERATOR_DEGRADED, it.object())),
            ),
    )
}

fn lag_of(operator: &ClusterOperator) -> Evidence {
    let at = operator.version.as_ref().map(|version| format!("is still at {version}"));
    let progress = operator.conditions.if_true("Progressing").map(ToString::to_string);
    let at = at.unwrap_or_else(|| "reports no version".to_owned());
    let text = std::iter::once(at).chain(progress).join("; ");
    Evidence::new(ClusterOperator::named(&operator.name), text)
}
