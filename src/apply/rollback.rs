//! Rolls a task back: after a failure, at the end of a `Loosen` stage, or for `undo`.

use anyhow::{Context, Result, bail, ensure};

use super::{
    RunEvent, StopRequest,
    places::{FileTime, PRIVATE_MODE},
    reversal::{Forecast, Reversal},
    runner::Runner,
    steps::{Execution, NotRestarted, Peers},
    trace::traced,
};
use crate::{
    journal::{Change, Event, Place, Progress, TaskId},
    plan::{Step, Task},
};

impl Runner<'_> {
    /// Reverts the changes in reverse, then repeats the restarts that had loaded them. It does all of
    /// that or, if a change cannot be reverted, nothing.
    pub fn roll_back(&self, at: TaskId, task: &Task) -> Result<()> {
        self.roll_back_whole(at, task, self.progress(at).may_be_loaded(task))
    }

    /// For a task that stopped before its first restart, so that the files match the running service.
    pub(super) fn roll_back_unloaded_changes(&self, at: TaskId, task: &Task) -> Result<()> {
        self.roll_back_whole(at, task, false)
    }

    pub(super) fn progress(&self, at: TaskId) -> Progress {
        self.journal.with(|history| history.progress(at))
    }

    fn roll_back_whole(&self, at: TaskId, task: &Task, may_be_loaded: bool) -> Result<()> {
        let progress = self.progress(at);
        if !progress.needs_rollback() {
            return Ok(());
        }
        let mut forecast = self.forecast();
        for (step, change) in progress.changes.iter().rev() {
            let reversal = forecast.reversal(change, step_of(task, *step)?)?;
            ensure!(!matches!(reversal, Reversal::Conflict), reversal.describe(&change.place));
        }
        let needs_restart = progress.has_changed_something && may_be_loaded;
        self.begin_rollback(at, task, needs_restart)?;
        for position in (0..progress.changes.len()).rev() {
            let reversal = self.revert(at, task, position, needs_restart)?;
            let place = &progress.changes[position].1.place;
            ensure!(!matches!(reversal, Reversal::Conflict), reversal.describe(place));
        }
        if needs_restart {
            self.repeat_restarts(task)?;
        }
        self.journal.note(Event::RollbackDone { at });
        Ok(())
    }

    pub(super) fn forecast(&self) -> Forecast<'_> {
        Forecast::new(self.places, self.journal.run())
    }

    /// The guards come first. If a restart were refused later, the files would not match the service.
    pub(super) fn begin_rollback(
        &self,
        at: TaskId,
        task: &Task,
        needs_restart: bool,
    ) -> Result<()> {
        let mut repeated =
            task.steps.iter().filter(|it| needs_restart && it.is_repeated_in_rollback());
        repeated.try_for_each(|step| Execution::of(step).guard(self.places, Peers::Any))?;
        self.journal.note(Event::RollbackBegun { at });
        Ok(())
    }

    /// Reverts the change at this position among the task's, unless it is in conflict.
    pub(super) fn revert(
        &self,
        at: TaskId,
        task: &Task,
        position: usize,
        needs_restart: bool,
    ) -> Result<Reversal> {
        let changes = self.progress(at).changes;
        let (step, change) = &changes[position];
        let step = step_of(task, *step)?;
        let is_unloaded = !needs_restart && task.steps.iter().any(Step::loads_changes);
        let time = if is_unloaded { FileTime::Original } else { FileTime::Now };
        let reversal = traced("rollback", &task.subject, step, || {
            let reversal = self.forecast().reversal(change, step)?;
            let description = &reversal.describe(&change.place);
            self.prompter.on_event(RunEvent::Step { subject: &task.subject, description });
            self.carry_out(&reversal, change, time).map(|()| reversal)
        })?;
        match reversal {
            Reversal::Conflict => {}
            _ if position + 1 == changes.len() => self.journal.note(Event::ChangeReverted { at }),
            _ => self.journal.note(Event::EarlierChangeReverted { at, position }),
        }
        Ok(reversal)
    }

    fn carry_out(&self, reversal: &Reversal, change: &Change, time: FileTime) -> Result<()> {
        match (reversal, &change.place) {
            (Reversal::Restore, _) => {
                self.mark_changed();
                self.places.revert(self.journal.run(), change, time)
            }
            (Reversal::Rewrite { from, text }, Place::File(file)) => {
                self.mark_changed();
                self.places.replace(file, from, text.clone().into(), PRIVATE_MODE)
            }
            (Reversal::Rewrite { .. }, place) => bail!("{place} is not a file"),
            (Reversal::Back | Reversal::Gone(_) | Reversal::Conflict, _) => Ok(()),
        }
    }

    /// A request to stop does not interrupt this.
    pub(super) fn repeat_restarts(&self, task: &Task) -> Result<()> {
        for step in task.steps.iter().filter(|step| step.is_repeated_in_rollback()) {
            let (subject, description) = (&task.subject, &step.to_string());
            self.prompter.on_event(RunEvent::Step { subject, description });
            let repeat = || match Execution::of(step) {
                Execution::Direct(direct) => direct.run(self, &StopRequest::default()),
                Execution::Change(_) => bail!("a rollback cannot repeat this step: {step}"),
            };
            match traced("rollback", subject, step, repeat) {
                Err(error) if task.was_broken && !error.is::<NotRestarted>() => {
                    self.prompter
                        .on_event(RunEvent::Warning(&format!("As before the fix, {error:#}")));
                }
                result => result?,
            }
        }
        Ok(())
    }
}

pub fn step_of(task: &Task, index: usize) -> Result<&Step> {
    task.steps.get(index).context("the journal names an unknown step")
}
