//! The health checks that replace the Machines of OpenShift 4.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::simple::{Fix, Simple, object_called};
use crate::{
    engine::{Evidence, Finding, Registry},
    model::{
        ClusterVersion, Cx, Kind, Machine, MachineHealthCheck, Node, PAUSE_ANNOTATION, Pool,
        Unknown,
    },
    plan::{Action, Impact, Step},
};

pub const CHECKS: Registry = &[("machine-health-check-paused", &PAUSED)];

const PAUSED: Simple = Simple::new(&[MachineHealthCheck::NEED, ClusterVersion::NEED], paused)
    .fixed_by(Fix {
        title: "Resume each health check",
        undo_breaks: "Broken machines are not replaced.",
        also_uses: &[Pool::NEED, Node::NEED, Machine::NEED],
        steps: resume,
    });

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
