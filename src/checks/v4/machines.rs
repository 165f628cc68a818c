//! The Machines of OpenShift 4, and the health checks that replace them.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{
    quote,
    rule::{Fix, Rule, object_called},
};
use crate::{
    engine::{Evidence, Finding, Registry, Severity},
    model::{
        ClusterVersion, Cx, Kind, Machine, MachineHealthCheck, Node, PAUSE_ANNOTATION, Pool,
        Unknown,
    },
    plan::{Action, Impact, Step},
};

/// On bare metal, provisioning takes up to this long.
const MINUTES_TO_JOIN: i64 = 60;
/// The machine API's own alert waits longer, and an update waits for the cordoned node meanwhile.
const MINUTES_TO_LEAVE: i64 = 30;

pub const CHECKS: Registry = &[
    ("machine-deletion-stuck", &Rule::new(&[Machine::NEED], deletion_stuck)),
    ("machine-failed", &Rule::new(&[Machine::NEED], failed)),
    ("machine-health-check-paused", &PAUSED),
    ("machine-remediation-halted", &Rule::new(&[MachineHealthCheck::NEED], halted)),
    ("machine-without-node", &Rule::new(&[Machine::NEED], without_node)),
];

const PAUSED: Rule =
    Rule::new(&[MachineHealthCheck::NEED, ClusterVersion::NEED], paused).fixed_by(Fix {
        title: "Resume each health check",
        undo_breaks: "Broken machines are not replaced.",
        also_uses: &[Pool::NEED, Node::NEED, Machine::NEED],
        steps: resume,
    });

fn failed(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |Machine { object, is_master, node, error, .. }: &Machine| {
        let error = error.as_deref().unwrap_or("no errorMessage");
        let finding = Finding::new(object, "has failed, and the machine API does not try again")
            .with([Evidence::new(object, format!("phase Failed: {error}"))])
            .with(node.iter().map(|node| Evidence::new(object, format!("its node is {node}"))))
            .blocking_if(*is_master);
        match is_master {
            true => finding
                .advising("It is a master. Check etcd's members before you delete the Machine."),
            false => finding
                .at_most(Severity::Warning)
                .advising("Remove the cause, then delete the Machine."),
        }
    };
    Ok(cx.seen::<Machine>().filter(|machine| machine.phase == "Failed").map(finding).collect())
}

fn without_node(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let overdue = cx
        .seen::<Machine>()
        .filter(|it| cx.has_lasted(it.created_at, MINUTES_TO_JOIN) && it.node.is_none());
    let findings = overdue.filter_map(|Machine { object, phase, created_at, .. }| {
        let summary = match phase.as_str() {
            "" => "the machine API has not begun to create it",
            "Provisioning" => "the provider has not created its instance",
            "Provisioned" => "its instance exists, and no node has joined for it",
            _ => return None,
        };
        let evidence = format!("phase {phase}, created {}", created_at.strftime("%F %R UTC"));
        Some(Finding::new(object, summary).with([Evidence::new(object, evidence)]))
    });
    Ok(findings.collect())
}

fn deletion_stuck(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let findings = cx.seen::<Machine>().filter_map(
        |Machine { object, deleted_at, conditions, is_master, .. }| {
            let counts = |time| {
                cx.has_lasted(time, MINUTES_TO_LEAVE) || (*is_master && cx.upgrade_to().is_some())
            };
            let since = deleted_at.filter(|time| counts(*time))?;
            let obstacles =
                ["Drainable", "Drained", "Terminable"].map(|kind| conditions.if_false(kind));
            let finding = Finding::new(object, "its deletion does not finish")
                .with([Evidence::new(object, format!("deleted {}", since.strftime("%F %R UTC")))]);
            Some(finding.with(quote(object, obstacles.into_iter().flatten())))
        },
    );
    Ok(findings.collect())
}

fn halted(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // The status of a paused one is out of date.
    let findings = cx.seen::<MachineHealthCheck>().filter(|it| !it.is_paused).filter_map(
        |MachineHealthCheck { object, conditions, .. }| {
            // New machines count as unhealthy until their nodes have joined.
            let halt = conditions
                .if_false("RemediationAllowed")
                .filter(|it| cx.is_past_grace(it.since, MINUTES_TO_LEAVE))?;
            Some(
                Finding::new(object, "too many of its machines are unhealthy, so it replaces none")
                    .with(quote(object, [halt])),
            )
        },
    );
    Ok(findings.collect())
}

fn paused(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    // The manual says to pause them for an update.
    if cx.upgrade_to().is_some() || cx.is_updating()? {
        return Ok(Vec::new());
    }
    let finding = |MachineHealthCheck { object, .. }: &MachineHealthCheck| {
        Finding::new(object, "it is paused, although no update is under way")
            .with([Evidence::new(object, format!("it has the annotation {PAUSE_ANNOTATION}"))])
    };
    Ok(cx.seen::<MachineHealthCheck>().filter(|it| it.is_paused).map(finding).collect())
}

fn resume(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let (object, _) = object_called::<MachineHealthCheck>(cx, subject)?;
    let is_at_rest = cx.all::<Pool>()?.all(|pool| pool.conditions.if_true("Updating").is_none());
    ensure!(
        is_at_rest,
        "Nodes are rebooting, and it could take one for broken. Wait for the pools."
    );
    ensure!(
        cx.all::<Node>()?.all(|node| node.ready),
        "A node is not Ready, and it could delete its machine at once."
    );
    for Machine { object, phase, node, .. } in cx.all::<Machine>()? {
        let has_node = cx.get::<Node>(node.as_deref().unwrap_or_default())?.is_some();
        ensure!(
            phase == "Running" && has_node,
            "{object} has no working node, and it could delete that machine at once."
        );
    }
    let impact = Impact::Overrules(
        "From now on it deletes each machine whose node stays unhealthy.".to_owned(),
    );
    Ok(vec![
        Action::set_field(object, &["metadata", "annotations", PAUSE_ANNOTATION], Value::Null)
            .with([impact]),
    ])
}
