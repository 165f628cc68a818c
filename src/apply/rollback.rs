//! Rolls a task back: after a failure, at the end of a `Loosen` stage, or for `undo`.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};

use super::{
    RunEvent, StopRequest,
    runner::Runner,
    steps::{Execution, Peers},
    trace::traced,
};
use crate::{
    journal::{Change, Event, Place, TaskId},
    plan::{Step, Task},
};

impl Runner<'_> {
    /// Reverts the changes in reverse, then repeats the restarts that had loaded them.
    pub fn roll_back(&self, at: TaskId, task: &Task) -> Result<()> {
        // The next step counts too: if it is a restart, someone else may have done it since.
        let steps_due = self.journal.with(|history| history.progress(at).steps_done) + 1;
        self.revert_task(at, task, task.steps.iter().take(steps_due).any(Step::loads_changes))
    }

    /// Rolls back a task that stopped before its first restart, so the files match the running service.
    pub(super) fn roll_back_unloaded_changes(&self, at: TaskId, task: &Task) -> Result<()> {
        let steps_begun = self.journal.with(|history| history.progress(at).steps_begun);
        match task.steps.iter().position(Step::loads_changes) {
            Some(first) if first >= steps_begun => self.revert_task(at, task, false),
            _ => Ok(()),
        }
    }

    fn revert_task(&self, at: TaskId, task: &Task, may_be_loaded: bool) -> Result<()> {
        let progress = self.journal.with(|history| history.progress(at));
        if !progress.needs_rollback() {
            return Ok(());
        }
        self.refuse_later_edits(progress.changes.iter().rev().map(|(_, change)| change))?;

        let needs_restart = progress.has_changed_something && may_be_loaded;
        let repeated =
            task.steps.iter().filter(|step| needs_restart && step.is_repeated_in_rollback());
        // Check the guards first. If a restart were refused later, the files would not match the service.
        repeated.clone().try_for_each(|step| Execution::of(step).guard(self.places, Peers::Any))?;

        self.journal.note(Event::RollbackBegun { at });
        for changes in progress.changes.chunk_by(|(one, _), (other, _)| one == other).rev() {
            let step = task.steps.get(changes[0].0).context("the journal names an unknown step")?;
            traced("rollback", &task.subject, step, || {
                changes.iter().rev().try_for_each(|(_, change)| {
                    let description = &format!("restore {}", change.place);
                    self.prompter.on_event(RunEvent::Step { subject: &task.subject, description });
                    self.revert(at, change)
                })
            })?;
        }
        for step in repeated {
            self.prompter.on_event(RunEvent::Step {
                subject: &task.subject,
                description: &step.to_string(),
            });
            match traced("rollback", &task.subject, step, || self.repeat(step)) {
                Err(error) if task.was_broken => self
                    .prompter
                    .on_event(RunEvent::Warning(&format!("As before the fix, {error:#}"))),
                result => result?,
            }
        }
        self.journal.note(Event::RollbackDone { at });
        Ok(())
    }

    /// Fails if someone else has changed a place since the run's newest change to it.
    pub fn refuse_later_edits<'c>(
        &self,
        newest_first: impl Iterator<Item = &'c Change>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        let mut newest: Vec<&Change> =
            newest_first.filter(|change| seen.insert(&change.place)).collect();
        // A file that was renamed afterwards can be read only after the rename is reverted.
        let renamed: Vec<_> = seen
            .into_iter()
            .filter_map(
                |place| {
                    if let Place::Name { file, .. } = place { Some(file) } else { None }
                },
            )
            .collect();
        newest.retain(|change| !matches!(&change.place, Place::File(file) if renamed.iter().any(|old| file.is_within(old))));
        self.places
            .site
            .in_parallel(newest, |change| self.places.has_happened(change).map(drop))
            .into_iter()
            .collect()
    }

    /// A request to stop does not interrupt this.
    fn repeat(&self, step: &Step) -> Result<()> {
        match Execution::of(step) {
            Execution::Direct(direct) => direct.run(self, &StopRequest::default()),
            Execution::Change(_) => bail!("a rollback cannot repeat this step: {step}"),
        }
    }

    pub(super) fn revert(&self, at: TaskId, change: &Change) -> Result<()> {
        if self.places.has_happened(change)? {
            self.mark_changed();
            self.places.revert(self.journal.run(), change)?;
        }
        self.journal.note(Event::ChangeReverted { at });
        Ok(())
    }
}
