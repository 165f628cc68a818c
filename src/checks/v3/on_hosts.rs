//! What the fixes that work on one host at a time have in common.

use anyhow::{Context, Result};

use crate::{
    engine::Finding,
    model::{Cx, Host, NODE_UNITS},
    plan::{Action, Condition, Edit, FileRef, Plan, Service, Task},
};

/// A task for the host of each finding. An error declines that host, and becomes its advice.
pub fn tasks(
    plan: &mut Plan,
    cx: Cx,
    findings: &[&Finding],
    task_for: impl Fn(&Host) -> Result<Task>,
) -> Vec<Task> {
    let hosts = findings.iter().filter_map(|finding| cx.host(&finding.subject));
    hosts.filter_map(|host| plan.unless_declined(host.subject(), task_for(host))).collect()
}

pub fn edit(host: &Host, path: &str, edit: Edit) -> Action {
    Action::edit_file(FileRef::on(host, path), edit)
}

pub fn restart(host: &Host, unit: &str) -> Action {
    Action::restart(&host.name, Service::Unit(unit.to_owned()))
}

pub fn restart_node(host: &Host) -> Result<Action> {
    let (unit, _) = host.unit_among(&NODE_UNITS).context("it has no node service to restart")?;
    Ok(restart(host, unit))
}

/// `None` for a node that is not Ready before the fix. If its Node cannot be read, `cx` records
/// the gap, which refuses the plan.
pub fn stays_ready(cx: Cx, host: &Host) -> Option<Action> {
    let node = cx.node_of(host).ok()??;
    node.ready.then(|| Condition::Heartbeats(vec![node.name.clone()]).into())
}

pub fn file_has(host: &Host, path: &str, text: &str) -> Action {
    Condition::FileHas { file: FileRef::on(host, path), text: text.to_owned() }.into()
}
