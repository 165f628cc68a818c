//! What a run did: its journal on disk, the history that the journal holds, and each fix's outcome.
//!
//! `apply` writes these and `report` shows them. Every later release must be able to read them.

mod change;
mod file;
mod history;
mod outcome;

pub use self::{
    change::{Change, Place, State},
    file::{Journal, StillRunning},
    history::{ChosenFix, Event, FixHistory, History, Owner, Progress, RunStatus, TaskId},
    outcome::{FixReport, Outcome, Summary},
};
