use itertools::Itertools;
use jiff::SignedDuration;

use super::{OPERATOR_DEGRADED, UPDATE_STALLED, UPGRADEABLE_FALSE, quote, signature};
use crate::{
    checks::v4::machine_config::{MCP_PAUSED, describe, holders, is_holding, members},
    engine::{Check, Evidence, Finding},
    model::{
        ClusterOperator, ClusterVersion, Facts, MASTER_POOL, Need, Node, Part, Platform, Pool,
        StatusCondition, Update,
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
        &[
            Need::Platform(Part::Version),
            Need::Platform(Part::Operators),
            Need::Platform(Part::Pools),
            Need::Nodes,
        ]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(platform) = facts.platform() else {
            return Vec::new();
        };
        let pools = platform.all_pools().filter_map(|pool| stuck_pool(facts, pool));
        let version = platform.version.known().filter(|it| signature::refusal(it).is_none());
        let update = version.and_then(|version| match &version.unfinished {
            Some(update) => stuck_update(facts, platform, version, update),
            None => refused_update(facts, version),
        });
        pools.chain(update).collect()
    }
}

fn has_lasted(facts: &Facts, condition: &StatusCondition) -> bool {
    facts.age_of(condition.since) >= LASTING_FAILURE
}

fn stuck_pool(facts: &Facts, pool: &Pool) -> Option<Finding> {
    let object = pool.object();
    let holding = members(facts, pool).filter(|node| is_holding(node)).collect_vec();
    let updating = pool.conditions.if_true("Updating").filter(|_| !pool.paused);
    // Before an upgrade there is no waiting to see whether it passes.
    let is_asked = facts.upgrade_to.is_some();
    let finding = if pool.complaints().any(|it| is_asked || has_lasted(facts, it)) {
        Finding::new(&object, "is degraded, so its nodes cannot all be updated")
    } else {
        let running_for = facts.age_of(updating?.since);
        let is_overdue = |node: &&Node| {
            let since = node.rollout.as_ref().and_then(|it| it.out_of_service_since);
            since.is_some() && facts.age_of(since).min(running_for) >= LONGEST_NODE_UPDATE
        };
        let updated = members(facts, pool)
            .filter_map(|node| node.rollout.as_ref())
            .filter(|rollout| rollout.current == pool.wanted_config);
        let turns = i32::try_from(updated.count() + 2).ok()?;
        if holding.iter().any(is_overdue) {
            Finding::new(&object, "has been waiting for a node for over an hour")
        } else if running_for >= LONGEST_NODE_UPDATE * turns && !pool.nodes.is_empty() {
            Finding::new(&object, "is taking over an hour for each node").suspected()
        } else {
            return None;
        }
    };
    Some(
        finding
            .with(quote(&object, pool.complaints().chain(updating)))
            .with(holding.into_iter().take(MOST_NAMED).map(describe))
            .following(holders(facts, pool)),
    )
}

/// The release was not even loaded: it cannot be pulled, or a precondition objects.
fn refused_update(facts: &Facts, version: &ClusterVersion) -> Option<Finding> {
    let refusal =
        version.conditions.if_false("ReleaseAccepted").filter(|it| has_lasted(facts, it))?;
    let object = ClusterVersion::object();
    let objection =
        (refusal.reason == "PreconditionChecks").then_some((UPGRADEABLE_FALSE, &object));
    let finding = Finding::new(&object, "the requested update has not begun");
    Some(finding.with(quote(&object, [refusal])).following(objection))
}

fn stuck_update(
    facts: &Facts,
    platform: &Platform,
    version: &ClusterVersion,
    update: &Update,
) -> Option<Finding> {
    let (object, conditions) = (ClusterVersion::object(), &version.conditions);
    let failure = conditions.if_true("Failing").or(conditions.if_false("ReleaseAccepted"));
    let subject = format!("the update to {}", update.version);
    let finding = if failure.is_some_and(|it| has_lasted(facts, it)) {
        Finding::new(&object, format!("{subject} is failing"))
    } else if facts.age_of(update.started_at) >= LONGEST_UPDATE {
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
    let words = quoted.iter().flat_map(|it| it.message.split([' ', ',', ':', '.'])).collect_vec();
    let behind = platform.all_operators().filter(|it| it.version.as_ref() != Some(&update.version));
    let (named, others): (Vec<_>, Vec<_>) = behind.partition(|it| words.contains(&&*it.name));
    let lagging = if named.is_empty() { others } else { named };
    let masters = platform.all_pools().filter(|pool| pool.name == MASTER_POOL).collect_vec();
    let nodes = masters.iter().flat_map(|pool| members(facts, pool)).filter(|it| is_holding(it));
    let blamed = platform.all_operators().filter(|it| words.contains(&&*it.name));
    Some(
        finding
            .with(quote(&object, quoted))
            .with(lagging.iter().take(MOST_NAMED).map(|it| lag_of(it)))
            .with(nodes.map(describe))
            .following(
                masters
                    .iter()
                    .flat_map(|it| [UPDATE_STALLED, MCP_PAUSED].map(|id| (id, it.object()))),
            )
            .following(
                blamed
                    .chain(lagging)
                    .map(|it| (OPERATOR_DEGRADED, ClusterOperator::object(&it.name))),
            ),
    )
}

fn lag_of(operator: &ClusterOperator) -> Evidence {
    let at = operator.version.as_ref().map(|version| format!("is still at {version}"));
    let progress = operator.conditions.if_true("Progressing").map(ToString::to_string);
    let at = at.unwrap_or_else(|| "reports no version".to_owned());
    let text = std::iter::once(at).chain(progress).join("; ");
    Evidence::new(ClusterOperator::object(&operator.name), text)
}
