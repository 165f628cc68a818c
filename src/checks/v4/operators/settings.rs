//! Operators that were told to stop, or to use settings that Red Hat does not support.

use anyhow::{Context, Result, ensure};

use crate::{
    checks::v4::simple::{Fix, Simple},
    engine::{Evidence, Finding, Severity},
    model::{ClusterOperator, Cx, Goal, Kind, OperatorConfig, Unknown},
    plan::{Action, Impact, Step},
};

pub const UNMANAGED: Simple = Simple::new(&[ClusterOperator::NEED], unmanaged).fixed_by(Fix {
    title: "Give each component back to its operator",
    undo_breaks: "The operator stops again, and no update reaches its component.",
    also_uses: &[],
    steps: manage,
});
pub const OVERRIDDEN: Simple = Simple::new(&[ClusterOperator::NEED], overridden);

fn unmanaged(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let finding = |OperatorConfig { object, .. }: &OperatorConfig| {
        Finding::new(object, "its operator does nothing, so no update reaches the component")
            .with([Evidence::new(object, "spec.managementState: Unmanaged")])
    };
    Ok(cx.operator_configs().filter(|it| it.is_unmanaged).map(finding).collect())
}

fn manage(cx: Cx, subject: &str) -> Result<Vec<Step>> {
    let config = cx.operator_configs().find(|it| it.object.to_string() == subject);
    let OperatorConfig { object, operator, masters, .. } =
        config.context("It no longer exists.")?;
    ensure!(
        masters.is_empty() && operator != "network",
        "Its operator would restart the control plane or the network. Find out why it was stopped, and follow the runbook."
    );
    let loss =
        format!("The operator {operator} overwrites every change that was made to its component.");
    let set = Action::set_field(object.clone(), &["spec", "managementState"], "Managed");
    Ok(vec![set.with([Impact::Irreversible(loss)]), Goal::OperatorHealthy(operator.clone()).into()])
}

fn overridden(cx: Cx) -> Result<Vec<Finding>, Unknown> {
    let wants_minor = cx.upgrade_to() > cx.release();
    let finding = |OperatorConfig { object, operator, overridden, .. }: &OperatorConfig| {
        let is_read = operator != "network";
        let effect =
            if is_read { "which bar a minor update" } else { "which its operator ignores" };
        Finding::new(object, format!("it has unsupportedConfigOverrides, {effect}"))
            .with([Evidence::new(
                object,
                format!("spec.unsupportedConfigOverrides sets {}", overridden.join(", ")),
            )])
            .at_most(if wants_minor && is_read { Severity::Warning } else { Severity::Info })
    };
    Ok(cx.operator_configs().filter(|it| !it.overridden.is_empty()).map(finding).collect())
}
