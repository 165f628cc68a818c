//! A revision of etcd, the API server, the controller manager or the scheduler that does not roll out.

use anyhow::{Context, Result, ensure};

use crate::{
    checks::v4::{
        etcd, nodes, quote,
        simple::{Fix, Simple},
    },
    engine::{Evidence, Finding},
    model::{ClusterOperator, Cx, Goal, Kind, MasterRevision, Need, Node, OperatorConfig, Unknown},
    plan::{Action, Impact, Step},
};

/// The operator tries a failed installer pod again, at growing intervals of up to ten minutes.
const MINUTES_TO_RETRY: i64 = 15;
/// One revision takes up to five minutes for each master, and several may follow each other.
const LONGEST_ROLLOUT_MINUTES: i64 = 60;

pub const STUCK: Simple = Simple::new(&[ClusterOperator::NEED], detect).fixed_by(Fix {
    title: "Have each operator roll out a new revision",
    undo_breaks: "The operator rolls out one more revision, because its input changes again.",
    also_uses: &[Node::NEED, Need::Alerts],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    Ok(cx.operator_configs().filter_map(|config| finding(cx, config)).collect())
}

fn finding(cx: Cx, config: &OperatorConfig) -> Option<Finding> {
    let OperatorConfig { object, latest_revision, conditions, .. } = config;
    config.masters_behind().next()?;
    let failure = conditions.if_true("NodeInstallerDegraded");
    let progress = conditions.if_true("NodeInstallerProgressing");
    let finding = if failure.is_some_and(|it| cx.is_past_grace(it.since, MINUTES_TO_RETRY)) {
        Finding::new(object, format!("revision {latest_revision} fails to install"))
    } else if cx.age_of(progress?.since).as_mins() >= LONGEST_ROLLOUT_MINUTES {
        Finding::new(object, format!("revision {latest_revision} has not rolled out in an hour"))
            .suspected()
    } else {
        return None;
    };
    let describe = |MasterRevision { node, current, errors, .. }: &MasterRevision| {
        let error = errors.first().map(|it| format!(": {it}")).unwrap_or_default();
        Evidence::new(object, format!("{node} is at revision {current}{error}"))
    };
    let causes = config.masters.iter().flat_map(|it| nodes::NOT_READY.map(|id| (id, &it.node)));
    Some(
        finding
            .with(quote(object, progress))
            .with(config.masters_behind().map(describe))
            .following(causes),
    )
}

fn steps(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let config = cx.operator_configs().find(|it| it.object.to_string() == subject);
    let config = config.context("It no longer exists.")?;
    let (operator, after) = (config.operator.clone(), config.latest_revision);
    ensure!(
        operator != "etcd",
        "ocp-fix does not restart etcd while it has a fault. Follow the runbook."
    );
    ensure!(
        config.masters.len() > 1,
        "A new revision would restart the only master's pod. Follow the runbook."
    );
    etcd::require_healthy(cx)?;
    let hosts: Vec<_> = config.masters.iter().map(|it| it.node.clone()).collect();
    for name in &hosts {
        let is_ready = cx.get::<Node>(name)?.is_some_and(|node| node.ready);
        ensure!(is_ready, "{name} is not Ready. Repair that first.");
    }
    let restarts = Impact::RestartsInTurn { hosts, service: format!("the static pod {operator}") };
    let reason = format!("ocp-fix-after-revision-{after}");
    Ok(vec![
        Action::set_field(config.object.clone(), &["spec", "forceRedeploymentReason"], reason)
            .with([restarts]),
        Goal::RevisionRolledOut { operator, after }.into(),
    ])
}
