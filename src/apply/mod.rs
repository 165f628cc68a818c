//! Runs plans: consent, the journal, resume and undo. Nothing here names a check.

mod approve;
mod bind;
mod change;
mod copy;
mod credentials;
mod deletion;
mod firewall;
mod history;
mod journal;
mod lock;
mod objects;
mod outcome;
mod put_back;
mod restart;
mod run;
mod runner;
mod session;
mod signals;
mod stage;
#[cfg(test)]
mod tests;
mod wait;

use std::{path::PathBuf, time::Duration};

pub use self::{
    bind::bind_to_excerpts,
    history::{ChosenFix, Event, History, RunStatus, TaskId},
    journal::{Journal, StillRunning},
    outcome::{FixReport, Outcome, Summary},
    run::{Context, resume, undo},
    session::{Consent, Session},
    signals::StopRequest,
};
use crate::{
    engine::{Choice, Finding, Remediation},
    plan::{Preview, Step},
};

#[derive(Clone)]
pub struct Settings {
    pub state_dir: PathBuf,
    pub batch: usize,
    /// How long to wait for each sign that a service works.
    pub timeout: Duration,
    pub break_lock: bool,
    pub stop: StopRequest,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Apply,
    StepByStep,
    Skip,
    Quit,
}

/// Whoever runs ocp-fix: asked for decisions, and told what happens.
pub trait Operator: Sync {
    /// `None` quits.
    fn choose(&self, findings: &[&Finding], choice: &Choice) -> Option<String>;

    fn decide(
        &self,
        remediation: &Remediation,
        findings: &[&Finding],
        preview: &Preview,
    ) -> Decision;

    fn allows_step(&self, subject: &str, step: &Step) -> bool;

    /// Says what `resume` or `undo` is about to do, and asks.
    fn agrees(&self, consequences: &[String], question: &str) -> bool;

    fn hear(&self, news: News);
}

pub enum News<'a> {
    Stage(&'a str),
    Step { subject: &'a str, doing: &'a str },
    Warning(&'a str),
}
