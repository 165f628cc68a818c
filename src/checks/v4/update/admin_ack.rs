use anyhow::{Result, ensure};

use super::MinorUpdate;
use crate::{
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    model::{AdminGates, ClusterVersion, Cx, Kind, Need, Unknown},
    plan::{Action, Impact, Plan, StageKind, Task},
};

pub struct AdminAckRequired;

/// A gate that is not acknowledged.
struct Gate<'a> {
    key: &'a str,
    text: &'a str,
    /// `None` if `admin-acks` does not exist, and empty if it lacks the key.
    answer: Option<&'a str>,
}

impl Check for AdminAckRequired {
    fn needs(&self) -> &'static [Need] {
        &[AdminGates::NEED, ClusterVersion::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let Some(update) = MinorUpdate::ahead(cx) else {
            return Ok(Vec::new());
        };
        let finding = |Gate { key, text, answer }| {
            let answer = match answer {
                None => "there is no such ConfigMap".to_owned(),
                Some("") => format!("no {key}"),
                Some(other) => format!("{key} is {other:?}, not \"true\""),
            };
            Finding::new(key, "an administrator must acknowledge this before a minor update")
                .at_most(update.severity)
                .with([
                    Evidence::new(AdminGates::gates(), text),
                    Evidence::new(AdminGates::acks(), answer),
                ])
        };
        Ok(closed_gates(cx)?.into_iter().map(finding).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], _options: &PlanOptions) -> Plan {
        let mut plan = Plan::new("A minor update is refused again, unless it has begun.");
        let chosen = subjects(findings);
        let tasks = (closed_gates(cx).into_iter().flatten())
            .filter(|gate| chosen.contains(gate.key))
            .filter_map(|gate| plan.unless_declined(gate.key, acknowledgement(cx, &gate)))
            .collect();
        plan.repair("Acknowledge each gate", StageKind::OneAtATime, tasks);
        plan
    }
}

/// Only the running release's gates count.
fn closed_gates(cx: Cx<'_>) -> Result<Vec<Gate<'_>>, Unknown> {
    let gates = cx.find::<AdminGates>(&AdminGates::gates())?;
    let Some((gates, release)) = gates.zip(cx.release()) else {
        return Ok(Vec::new());
    };
    let (acks, prefix) = (cx.find::<AdminGates>(&AdminGates::acks())?, format!("ack-{release}-"));
    let all = gates.data.iter().map(|(key, text)| {
        let answer = acks.map(|acks| acks.data.get(key).map_or("", String::as_str));
        Gate { key, text, answer }
    });
    Ok(all.filter(|gate| gate.key.starts_with(&prefix) && gate.answer != Some("true")).collect())
}

fn acknowledgement(cx: Cx, &Gate { key, text, answer }: &Gate) -> Result<Task> {
    ensure!(
        answer.is_some(),
        "{} is missing; the cluster version operator makes it, so see whether that runs",
        AdminGates::acks()
    );
    ensure!(!text.is_empty(), "the gate has no text, so there is nothing to agree to");
    let statement = Impact::Attests(format!("You acknowledge {key}: {text}"));
    let step = Action::set_field(AdminGates::acks(), &["data", key], "true");
    let is_requested = cx.cluster_version()?.is_some_and(|version| version.has_waiting_request);
    let start =
        "An update was requested. It begins once its last gate is open, and cannot be stopped.";
    let start = is_requested.then(|| Impact::Irreversible(start.to_owned()));
    Ok(Task::new(key, [step.with([statement].into_iter().chain(start))]))
}
