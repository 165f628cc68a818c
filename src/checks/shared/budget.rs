use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::json;

use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{Budget, Cx, Kind, Need, Node, Pod, REMINDER, Release, Unknown},
    plan::{Action, Condition, Deletion, Impact, ObjectField, Plan, StageKind, Step, Task},
};

/// A pod that a rollout has just moved needs time to start.
const GRACE_MINUTES: i64 = 15;
/// Their operators hold these at zero on purpose, and lift that themselves.
const SELF_MANAGED: [&str; 2] = ["rook-ceph-", "kubevirt-disruption-budget-"];
const QUORUM_WORDS: [&str; 4] = ["guard", "quorum", "etcd", "zookeeper"];
/// With Kubernetes 1.15 a budget's `spec` became writable.
const FIRST_EDITABLE: Release = Release::new(4, 3);

pub struct PdbBlocksDrain;

/// A budget that stops a drain.
struct Blocking<'a> {
    budget: &'a Budget,
    pods: Vec<&'a Pod>,
    /// The nodes that are being drained, or that an upgrade will drain.
    nodes: Vec<&'a str>,
}

fn blocking(cx: Cx<'_>) -> impl Iterator<Item = Blocking<'_>> {
    let is_drained = move |name: &&str| {
        (cx.upgrade_to().is_some() && !cx.is_single_node())
            || cx.seen_node(name).is_some_and(|node| node.unschedulable)
    };
    cx.seen::<Budget>().filter_map(move |budget| {
        let pods = budget.blocked_pods(cx).ok()?;
        let nodes = pods
            .iter()
            .filter_map(|pod| pod.node.as_deref())
            .filter(is_drained)
            .unique()
            .collect_vec();
        (!nodes.is_empty() && !will_lift(budget, &pods, cx)).then_some(Blocking {
            budget,
            pods,
            nodes,
        })
    })
}

fn will_lift(budget: &Budget, pods: &[&Pod], cx: Cx) -> bool {
    let mut unready = pods.iter().filter_map(|pod| pod.unready_since);
    SELF_MANAGED.iter().any(|prefix| budget.object.name.starts_with(prefix))
        // Its operator reports the member that is down.
        || (is_degraded(budget) && is_quorum_guard(budget) && is_of_platform(budget))
        || unready.any(|since| !cx.is_past_grace(since, GRACE_MINUTES))
}

fn is_degraded(budget: &Budget) -> bool {
    budget.healthy < budget.expected
}

fn is_of_platform(budget: &Budget) -> bool {
    budget.object.namespace.iter().any(|name| name.starts_with("openshift-"))
}

fn is_quorum_guard(budget: &Budget) -> bool {
    let name = budget.object.to_string();
    name.split(['/', '-', '.']).any(|word| QUORUM_WORDS.contains(&word))
}

impl Check for PdbBlocksDrain {
    fn needs(&self) -> &'static [Need] {
        &[Budget::NEED, Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let findings = blocking(cx).map(|Blocking { budget, nodes, .. }| {
            let Budget { object, healthy, expected, .. } = budget;
            let summary = match is_degraded(budget) {
                true => "it allows no eviction while some of its pods are not ready",
                false => "it allows no eviction even with all of its pods ready",
            };
            let state = format!(
                "0 disruptions allowed, {healthy} of {expected} pods ready; holds up {}",
                nodes.join(", ")
            );
            Finding::new(object, summary).with([Evidence::new(object, state)])
        });
        Ok(findings.collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _: &PlanOptions) -> Plan {
        let mut plan = Plan::new("Drains wait for the budget again, as its owner meant them to.");
        let chosen = subjects(findings);
        let tasks = blocking(cx).filter_map(|Blocking { budget, pods, .. }| {
            let subject = chosen.get(budget.object.to_string().as_str())?;
            Some(Task::new(subject, plan.unless_declined(subject, relax(budget, &pods, cx))?))
        });
        let tasks = tasks.collect();
        plan.repair("Relax each budget until `undo`", StageKind::OneAtATime, tasks);
        plan
    }
}

fn relax(budget: &Budget, pods: &[&Pod], cx: Cx) -> Result<Vec<Step>> {
    let Budget { object, expected, .. } = budget;
    ensure!(!is_quorum_guard(budget), "It guards a quorum, so ocp-fix never relaxes it.");
    ensure!(
        !is_of_platform(budget),
        "It belongs to OpenShift, whose operator would set it back. Repair that operator."
    );
    ensure!(
        !is_degraded(budget),
        "Repair its pods first: evicting another would add to the outage."
    );
    ensure!(
        *expected > 0,
        "Kubernetes cannot count its pods. Read its events, and correct its spec."
    );
    let is_stateful = pods.iter().any(|pod| pod.is_owned_by("StatefulSet"));
    if cx.release() < Some(FIRST_EDITABLE) {
        ensure!(
            !is_stateful || *expected == 1,
            "Its StatefulSet may need a quorum, and this release can only delete a budget."
        );
        let reminder = Some("the budget is deleted, so nothing limits evictions".to_owned());
        let deletion = Deletion { reminder, ..Deletion::of(object.clone(), cx.now()) };
        let impact =
            Impact::WeakensPolicy(format!("Until `undo`, a drain may evict all pods of {object}."));
        return Ok(vec![Action::Delete(deletion).with([impact])]);
    }
    ensure!(
        !is_stateful || *expected != 2,
        "One pod of a StatefulSet of two is no quorum. Add a replica."
    );
    let (key, value) = match budget.limits_unavailable {
        true => ("maxUnavailable", 1),
        false => ("minAvailable", expected - 1),
    };
    let impact = Impact::WeakensPolicy(format!(
        "Until `undo`, a drain may evict one pod of {object} at a time."
    ));
    let field = |path: [&str; 2]| ObjectField::new(object.clone(), path);
    // A mark of an earlier run has the value that the owner set.
    let old = budget.limit.as_ref().map(|old| format!(" from {}", json!(old))).unwrap_or_default();
    let mark = budget
        .reminder
        .iter()
        .cloned()
        .chain([format!("{key} is relaxed{old} to {value}")])
        .join("; ");
    Ok(vec![
        Action::annotate(object.clone(), REMINDER, &mark).into(),
        Action::set(field(["spec", key]), json!(value)).with([impact]),
        Condition::Reported(field(["status", "disruptionsAllowed"])).into(),
    ])
}
