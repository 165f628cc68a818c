//! etcd on OpenShift 4, as its operator, its alerts and a must-gather's `etcd_info/` show it.

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{alerts, nodes, simple::Simple};
use crate::{
    engine::{Evidence, Finding, Registry, Severity},
    model::{ClusterOperator, Cx, Kind, Need, Node, ReportedMember, Unknown},
};

pub const MEMBER_DOWN: &str = "etcd-member-down";
pub const CHECKS: Registry = &[
    (MEMBER_DOWN, &Simple::new(&[ClusterOperator::NEED, Node::NEED, Need::Alerts], member_down)),
    ("etcd-near-quota", &Simple::new(&[Need::Alerts], near_quota)),
];

pub const MEMBER_ALERTS: &[&str] = &["etcdMembersDown", "etcdInsufficientMembers", "etcdNoLeader"];
pub const QUOTA_ALERTS: &[&str] =
    &["etcdDatabaseQuotaLowSpace", "etcdBackendQuotaLowSpace", "etcdExcessiveDatabaseGrowth"];
/// A member is away for some minutes while its master reboots.
const MINUTES_TO_REBOOT: i64 = 20;
const USUAL_QUOTA: u64 = 8 << 30;
const NEAR_PERCENT: u64 = 75;

/// From `2 of 3 members are available, NAME is unhealthy`, which the operator puts in two conditions.
pub fn unhealthy_members(operator: &ClusterOperator) -> impl Iterator<Item = &str> {
    let parts = counts_of_members(operator).flat_map(|line| line.split(", "));
    parts
        .filter_map(|it| it.strip_suffix(" is unhealthy").or(it.strip_suffix(" has not started")))
        .unique()
}

fn counts_of_members(operator: &ClusterOperator) -> impl Iterator<Item = &str> {
    let lines = operator.conditions.0.iter().flat_map(|condition| condition.message.lines());
    lines.filter(|line| line.contains("members are available"))
}

/// A guard for whatever restarts a master or its pods.
pub fn require_healthy(cx: Cx) -> Result<()> {
    let operator = cx.get::<ClusterOperator>("etcd")?;
    // The operator waits some minutes before it calls itself degraded, so all else that was read counts too.
    let has_alert = cx.optional().alerts().iter().any(|it| MEMBER_ALERTS.contains(&&*it.name));
    let has_failed = cx.reported_etcd_members().iter().any(|it| it.failure.is_some() || it.is_full);
    ensure!(
        operator.is_some_and(|it| it.is_healthy() && unhealthy_members(it).next().is_none())
            && cx.all::<Node>()?.all(|node| node.ready || !node.hosts_etcd())
            && !has_alert
            && !has_failed,
        "etcd is not known to be healthy, and restarting a master could cost it its quorum"
    );
    Ok(())
}

fn member_down(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |name: &str, evidence| {
        Finding::new(name, "its etcd member is not healthy")
            .with([evidence])
            .following(nodes::NOT_READY.map(|id| (id, name)))
            .advising("Restart no other master until it is back.")
    };
    let operator = cx.get::<ClusterOperator>("etcd").ok().flatten();
    let degraded = operator.and_then(|it| it.conditions.if_true("Degraded"));
    let is_too_late = cx.upgrade_to().is_some()
        || degraded.is_some_and(|it| cx.is_past_grace(it.since, MINUTES_TO_REBOOT))
        || operator.is_some_and(|it| it.conditions.if_false("Available").is_some());
    let is_rebooting = |name: &str| match cx.optional().seen_node(name) {
        _ if is_too_late => false,
        Some(node) => node.rollout.as_ref().is_some_and(|it| it.current != it.desired),
        None => cx.is_rolling_out(),
    };
    let named = operator.into_iter().flat_map(|operator| {
        let line = counts_of_members(operator).find(|line| line.contains(", ")).unwrap_or_default();
        unhealthy_members(operator)
            .map(move |name| finding(name, Evidence::new(operator.object(), line)))
    });
    let failed = cx.reported_etcd_members().iter().filter_map(|member| {
        Some(finding(
            &member.name,
            Evidence::new("etcd_info/endpoint_health.json", member.failure.clone()?),
        ))
    });
    let mut findings = named.chain(failed).filter(|it| !is_rebooting(&it.subject)).collect_vec();
    let members = findings.iter().map(|it| (MEMBER_DOWN, it.subject.clone())).collect_vec();
    findings.extend(
        alerts::named(cx, MEMBER_ALERTS).into_iter().map(|it| it.following(members.clone())),
    );
    findings.extend(missing_master(cx));
    Ok(findings)
}

/// Two members have no quorum while one reboots. It is a state of its own only with fencing.
fn missing_master(cx: Cx) -> Option<Finding> {
    cx.upgrade_to()?;
    let (one, other) = cx.all::<Node>().ok()?.filter(|it| it.hosts_etcd()).collect_tuple()?;
    let finding =
        Finding::new("etcd", "only two nodes can run it, so it loses its quorum when one reboots")
            .with([Evidence::new(
                "nodes",
                format!("the masters are {} and {}", one.name, other.name),
            )]);
    Some(finding.suspected().advising(
        "Replace the missing master. If this is a two-node cluster with fencing, accept this finding.",
    ))
}

fn near_quota(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |member: &ReportedMember| {
        let (size, quota) =
            (member.database_bytes.unwrap_or_default(), member.quota_bytes.unwrap_or(USUAL_QUOTA));
        let finding = match member.is_full {
            true => Finding::new(
                &member.name,
                "etcd has raised NOSPACE, so the cluster takes no writes",
            ),
            false if size >= quota / 100 * NEAR_PERCENT => {
                Finding::new(&member.name, "etcd's database is near its quota")
                    .at_most(Severity::Warning)
            }
            false => return None,
        };
        Some(
            finding.with([Evidence::new(
                "etcd_info",
                format!("{} of {} MiB", size >> 20, quota >> 20),
            )]),
        )
    };
    Ok(cx
        .reported_etcd_members()
        .iter()
        .filter_map(finding)
        .chain(alerts::named(cx, QUOTA_ALERTS))
        .collect())
}
