use anyhow::{Result, ensure};

use super::MinorUpdate;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{AdminGate, Facts, Need, Part},
    plan::{Action, Impact, Plan, StageKind, Task},
};

pub struct AdminAckRequired;

impl Check for AdminAckRequired {
    fn needs(&self) -> &'static [Need] {
        &[Need::Platform(Part::AdminGates)]
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let Some(update) = MinorUpdate::ahead(facts) else {
            return Vec::new();
        };
        let finding = |gate: &AdminGate| {
            let answer = match gate.answer.known().map(String::as_str) {
                None => "there is no such ConfigMap".to_owned(),
                Some("") => format!("no {}", gate.key),
                Some(other) => format!("{} is {other:?}, not \"true\"", gate.key),
            };
            Finding::new(&gate.key, "an administrator must acknowledge this before a minor update")
                .at_most(update.severity)
                .with([
                    Evidence::new(AdminGate::gates(), &gate.text),
                    Evidence::new(AdminGate::acks(), answer),
                ])
        };
        closed_gates(facts).map(finding).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("A minor update is refused again, unless it has begun.");
        let chosen = subjects(findings);
        let tasks = closed_gates(facts)
            .filter(|gate| chosen.contains(gate.key.as_str()))
            .filter_map(|gate| plan.unless_declined(&gate.key, acknowledgement(gate)))
            .collect();
        plan.repair("Acknowledge each gate", StageKind::OneAtATime, tasks);
        plan
    }
}

/// Only the running release's gates count.
fn closed_gates(facts: &Facts) -> impl Iterator<Item = &AdminGate> {
    let prefix = facts.release().map(|release| format!("ack-{release}-"));
    let gates = facts.platform().and_then(|platform| platform.admin_gates.known());
    gates.into_iter().flatten().filter(move |gate| {
        prefix.as_ref().is_some_and(|prefix| gate.key.starts_with(prefix))
            && gate.answer.known().is_none_or(|answer| answer != "true")
    })
}

fn acknowledgement(gate: &AdminGate) -> Result<Task> {
    ensure!(
        !gate.answer.is_absent(),
        "{} is missing; the cluster version operator makes it, so see whether that runs",
        AdminGate::acks()
    );
    ensure!(!gate.text.is_empty(), "the gate has no text, so there is nothing to agree to");
    let statement = Impact::Attests(format!("You acknowledge {}: {}", gate.key, gate.text));
    let step = Action::set_field(AdminGate::acks(), &["data", &gate.key], "true");
    Ok(Task::new(&gate.key, [step.with([statement])]))
}
