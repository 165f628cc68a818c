//! A cluster version operator that does not run. The ClusterVersion's status is then out of date.

use anyhow::{Context, Result, ensure};

use super::starts_no_update;
use crate::{
    checks::v4::simple::{Fix, Simple},
    engine::{Evidence, Finding},
    model::{ClusterVersion, Cx, Goal, Kind, Unknown, VersionOperator},
    plan::{Action, Impact, Step},
};

pub const DOWN: Simple = Simple::new(&[VersionOperator::NEED], detect).fixed_by(Fix {
    title: "Scale the cluster version operator up",
    undo_breaks: "Nothing keeps the operators at the release, and no update can begin.",
    also_uses: &[ClusterVersion::NEED],
    steps,
});

fn detect(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let object = VersionOperator::object();
    let Some(&VersionOperator { replicas, available }) = cx.find(&object)? else {
        return Ok(Vec::new());
    };
    let summary = match (replicas, available) {
        (0, _) => "it is scaled to zero",
        // It replaces itself during an update. `platform-pod-failing` reports a pod that stays down.
        (_, 0) if cx.upgrade_to().is_some() => "it has no available pod",
        _ => return Ok(Vec::new()),
    };
    let evidence =
        Evidence::new(&object, format!("replicas: {replicas}, availableReplicas: {available}"));
    Ok(vec![Finding::new(&object, summary).with([evidence])])
}

fn steps(cx: Cx, _: &str) -> Result<Vec<Step>> {
    let object = VersionOperator::object();
    let deployment = cx.find::<VersionOperator>(&object)?.context("Its Deployment is gone.")?;
    ensure!(deployment.replicas == 0, "Read the events and the log of its pod.");
    starts_no_update(cx)?;
    ensure!(
        !cx.is_updating()?,
        "Someone has stopped an update with this, and scaling it up continues that. Ask them first."
    );
    let loss = "The operator overwrites every change that was made to the release's objects while it was down.";
    let scale = Action::set_field(object, &["spec", "replicas"], 1)
        .with([Impact::Irreversible(loss.to_owned())]);
    Ok(vec![scale, Goal::VersionOperatorRuns.into()])
}
