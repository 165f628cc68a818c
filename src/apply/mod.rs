//! Runs plans: consent, the journal, resume and undo. Nothing here names a check.

mod bind;
mod deletion;
mod firewall;
mod holders;
mod lock;
mod lost_records;
mod objects;
mod places;
mod proof;
mod reversal;
mod rollback;
mod run;
mod runner;
mod session;
mod signals;
mod stage;
mod steps;
#[cfg(test)]
mod tests;
mod trace;
mod undo;

use std::{path::PathBuf, time::Duration};

pub use self::{
    run::{Context, note_restored, resume, undo},
    session::{Consent, Session},
    signals::StopRequest,
    undo::UndoOptions,
};
use crate::{
    engine::{Choice, Finding, Remediation},
    journal::FixReport,
    plan::{Preview, Step},
};

#[derive(Clone)]
pub struct Settings {
    pub state_dir: PathBuf,
    pub batch: usize,
    /// How long to wait for each sign that a service works.
    pub timeout: Duration,
    /// How long an operator's rollout may go without progress.
    pub rollout_timeout: Duration,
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

/// Asks the user for decisions, and shows the progress of a run.
pub trait Prompter: Sync {
    /// `None` quits.
    fn choose(&self, findings: &[&Finding], choice: &Choice) -> Option<String>;

    fn decide(
        &self,
        remediation: &Remediation,
        findings: &[&Finding],
        preview: &Preview,
    ) -> Decision;

    fn confirm_step(&self, subject: &str, step: &Step) -> bool;

    /// Says what `resume` or `undo` is about to do, and asks.
    fn confirm(&self, consequences: &[String], question: &str) -> bool;

    fn on_event(&self, event: RunEvent);
}

pub enum RunEvent<'a> {
    /// What an interactive run is about to offer, and what it is not.
    Overview(&'a [FixReport]),
    /// The next fix that it offers.
    Offer {
        number: usize,
        total: usize,
    },
    Stage(&'a str),
    Step {
        subject: &'a str,
        description: &'a str,
    },
    Warning(&'a str),
}
