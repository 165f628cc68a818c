//! The record of a run: what was done, when and by whom.

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use crate::journal::{ChosenFix, Event, History, TaskId};

#[derive(Serialize)]
pub struct Record {
    pub run: String,
    pub summary: Vec<(&'static str, String)>,
    pub loosened: Vec<String>,
    pub events: Vec<Happening>,
}

#[derive(Serialize)]
pub struct Happening {
    pub time: Timestamp,
    /// Whoever began the run, or last resumed or undid it.
    pub by: String,
    pub subject: Option<String>,
    pub what: String,
}

impl Record {
    pub fn of(history: &History) -> Self {
        let header = &history.header;
        let started = header.started_at.strftime("%F %T UTC");
        let mut summary = vec![
            ("Status", history.status.name().to_owned()),
            ("Started", format!("{started} by {}", header.owner)),
        ];
        summary.extend(header.cluster.first().map(|ca| ("CA", ca.to_string())));
        summary.extend(history.fixes.iter().map(|fix| {
            let outcome = fix.outcome.map_or("unfinished", |outcome| outcome.name());
            let subjects = fix.chosen.plan.subjects.iter().join(", ");
            ("Fix", format!("{} ({outcome}): {subjects}", fix.chosen.id))
        }));
        Self {
            run: header.run.clone(),
            summary,
            loosened: history.loosened(),
            events: happenings(history),
        }
    }
}

fn happenings(history: &History) -> Vec<Happening> {
    let mut by = &history.header.owner;
    let mut happenings = Vec::new();
    for (position, record) in history.records.iter().enumerate() {
        if let Event::Resumed { owner } | Event::UndoBegun { owner } = &record.event {
            by = owner;
        }
        let later = history.records[position + 1..].iter().map(|it| &it.event);
        if let Some((subject, what)) = describe(history, &record.event, later) {
            happenings.push(Happening { time: record.time, by: by.to_string(), subject, what });
        }
    }
    happenings
}

/// The subject and what happened to it. A beginning is told only where its end is missing.
fn describe<'a>(
    history: &History,
    event: &Event,
    mut later: impl Iterator<Item = &'a Event>,
) -> Option<(Option<String>, String)> {
    let in_task = |at: &TaskId, what| Some((Some(history.task(*at)?.subject.clone()), what));
    let in_run = |what| Some((None, what));
    let step_of = |at: &TaskId, step: &usize| history.task(*at)?.steps.get(*step);
    match event {
        Event::FixChosen(fix) => in_run(chosen(fix)),
        Event::StepBegun { at, step, .. } => {
            let next = later.find(|event| event.task() == Some(*at));
            if matches!(next, Some(Event::StepDone { .. })) {
                return None;
            }
            in_task(at, format!("begun, not finished: {}", step_of(at, step)?))
        }
        Event::StepDone { at, step } => in_task(at, format!("done: {}", step_of(at, step)?)),
        Event::SerialTaken { host, serial } => {
            Some((Some(host.clone()), format!("used the CA's serial number {serial:X}")))
        }
        Event::RequestApproved { name } => {
            in_run(format!("verified {name}, and sent its approval"))
        }
        Event::RollbackBegun { at } => in_task(at, "putting back what the run changed".to_owned()),
        Event::ChangeReverted { .. }
        | Event::EarlierChangeReverted { .. }
        | Event::CertificateRenewed(_) => None,
        Event::RollbackPartlyDone { at } => {
            in_task(at, "partly put back; some changes stay".to_owned())
        }
        Event::FoundRestored { at } => in_task(at, "found put back by someone else".to_owned()),
        Event::RollbackDone { at } => in_task(at, "put back as it was".to_owned()),
        Event::FixEnded { fix, outcome, message } => {
            let id = &history.fixes.get(*fix)?.chosen.id;
            let parts = [id, outcome.name(), message];
            in_run(parts.iter().filter(|part| !part.is_empty()).join(": "))
        }
        Event::Resumed { .. } => in_run("resumed the run".to_owned()),
        Event::UndoBegun { .. } => in_run("began to undo the run".to_owned()),
        Event::Closed { status } => in_run(format!("left the run {}", status.name())),
    }
}

fn chosen(fix: &ChosenFix) -> String {
    let choices = fix.choices.iter();
    let choices = choices.map(|(name, value)| format!("choosing {name}={value}"));
    let waivers = fix.waived.iter().map(|host| format!("waiving {host}"));
    std::iter::once(format!("agreed to fix {}", fix.id)).chain(choices).chain(waivers).join(", ")
}
