//! A node that someone has cordoned. Its pool counts it as one that is being updated.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{
    checks::v4::{
        machine_config::describe,
        simple::{Fix, Simple, object_called},
    },
    engine::{Finding, Severity},
    model::{Cx, Kind, Machine, Node, Pool, Unknown},
    plan::{Action, Impact, Step},
};

pub const CORDONED: Simple = Simple::new(&[Node::NEED, Pool::NEED], detect).fixed_by(Fix {
    title: "Uncordon each node",
    undo_breaks: "The node is cordoned again. The pods that it has taken since then stay.",
    also_uses: &[Machine::NEED],
    steps,
});

/// The machine config operator and the autoscaler cordon nodes too, and end that themselves.
fn is_cordoned_by_hand(node: &Node) -> bool {
    let is_idle =
        node.rollout.as_ref().is_none_or(|it| node.has_config(&it.desired) && !it.is_draining);
    let is_scaled_away = node.taints.iter().any(|it| it.key == "ToBeDeletedByClusterAutoscaler");
    node.unschedulable && node.ready && is_idle && !is_scaled_away
}

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let findings = cx.seen::<Node>().filter(|node| is_cordoned_by_hand(node)).map(|node| {
        let summary = "it is cordoned, and its pool counts it against maxUnavailable";
        let finding = Finding::new(&node.name, summary).with([describe(node)]);
        // The operator uncordons a node a moment after its state is Done.
        let since = node.rollout.as_ref().and_then(|it| it.out_of_service_since);
        let holds_a_rollout = cx.is_rolling_out() && cx.age_of(since).as_hours() >= 1;
        if cx.upgrade_to().is_some() || holds_a_rollout {
            finding
        } else {
            finding.at_most(Severity::Info)
        }
    });
    Ok(findings.collect())
}

fn steps(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, _) = object_called::<Node>(cx, subject)?;
    let is_leaving = |it: &Machine| it.node.as_deref() == Some(subject) && it.deleted_at.is_some();
    ensure!(!cx.seen::<Machine>().any(is_leaving), "Its Machine is being deleted.");
    let impact = Impact::Overrules(format!(
        "Pods are scheduled to {subject} again. Make sure that nobody works on it."
    ));
    Ok(vec![Action::set_field(object, &["spec", "unschedulable"], Value::Null).with([impact])])
}
