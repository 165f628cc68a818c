//! A journal whose end is lost, as after a restore from an older copy, must not pass for a whole one.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::{
    RunEvent,
    places::{as_text, state_of},
    runner::{Runner, tasks_of},
    steps::Execution,
};
use crate::{
    access::Request,
    journal::{Change, Event, Outcome, Place, State, TaskId},
    model::Facts,
    plan::{Step, Task},
};

impl Runner<'_> {
    /// Without its plan a run cannot be undone, and only its backups show that it did anything.
    pub(super) fn refuse_lost_plan(&self, facts: &Facts) -> Result<()> {
        if self.journal.with(|history| !history.fixes.is_empty()) {
            return Ok(());
        }
        let hosts = facts.hosts().iter().filter(|host| host.was_read());
        let mut folders = Vec::new();
        for host in hosts.map(|host| Some(host.name.as_str())).chain([None]) {
            let folder = self.places.backups(self.journal.run(), host)?;
            let found =
                self.places.machine(host)?.0.ask_one(Request::Exists(folder.path.clone()))?;
            folders.extend(found.optional()?.map(|_| folder));
        }
        if !folders.is_empty() {
            self.journal.keep_in_memory();
            bail!(
                "the journal was cut short, and lacks what the run changed; restore the files by hand from {}",
                folders.iter().join(", ")
            );
        }
        Ok(())
    }

    /// Records the edits that the run's backups prove. Returns a line for each other place that the
    /// plan would have changed, and that is no longer as it was shown.
    pub(super) fn recover_lost_records(&self, fix: usize) -> Result<Vec<String>> {
        let (plan, is_whole) = self.journal.with(|history| {
            let is_closed =
                matches!(history.records.last().map(|it| &it.event), Some(Event::Closed { .. }));
            let own = &history.fixes[fix];
            (
                own.chosen.plan.clone(),
                own.outcome.is_some_and(|it| is_closed || !Outcome::is_failure(it)),
            )
        });
        let stages = plan.stages.iter().enumerate().filter(|_| !is_whole);
        let mut unexplained = Vec::new();
        for (at, task) in stages.flat_map(|(index, stage)| tasks_of(fix, index, stage)) {
            match self.recover_task(at, task) {
                Ok(places) => unexplained.extend(places),
                // Nearly always the run was killed, and its journal is whole.
                Err(error) => self.prompter.on_event(RunEvent::Warning(&format!(
                    "The journal could not be compared with {}: {error:#}",
                    task.subject
                ))),
            }
        }
        let describe = |place| {
            format!(
                "{place} has changed, and the journal does not say that this run did it; if the journal was cut short, restore it by hand"
            )
        };
        Ok(unexplained.into_iter().unique().map(describe).collect())
    }

    fn recover_task(&self, at: TaskId, task: &Task) -> Result<Vec<Place>> {
        if self.progress(at).is_rolling_back {
            return Ok(Vec::new());
        }
        // A conflict in that step is reported when it is undone.
        let _ = self.finish_interrupted_step(at);
        let mut unproven: Vec<(usize, Vec<Change>)> = Vec::new();
        for (index, step) in task.steps.iter().enumerate().skip(self.progress(at).steps_begun) {
            let changes = self.changes_since_shown(at, step)?;
            let Some(edit) =
                step.file_edit().filter(|_| changes.iter().any(|it| it.before.is_some()))
            else {
                unproven.push((index, changes));
                continue;
            };
            let (file, before) = (&edit.file, changes[0].before.clone());
            let backup = self.places.backup_of(
                self.journal.run(),
                file,
                before.as_deref().unwrap_or_default(),
            )?;
            // With no backup of this run, the edit is someone else's.
            let Some(old) = as_text(file, self.places.read(&backup)?)? else { continue };
            let after = state_of(Some(edit.edit.apply_to(file, Some(&old))?.as_bytes()));
            unproven
                .push((index, vec![Change { place: Place::File(file.clone()), before, after }]));
            // Steps run in order, so those before the edit have run too.
            for (step, changes) in unproven.drain(..) {
                self.journal.record(Event::StepBegun { at, step, changes })?;
                self.journal.record(Event::StepDone { at, step })?;
            }
        }
        Ok(unproven
            .into_iter()
            .flat_map(|(_, changes)| changes)
            .map(|change| change.place)
            .collect())
    }

    /// How the step's places differ from what the journal expects there.
    fn changes_since_shown(&self, at: TaskId, step: &Step) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for place in Execution::of(step).places() {
            let expected: Option<State> =
                self.journal.with(|history| history.expected(at.fix, &place));
            let Some(before) = expected else { continue };
            let after = self.places.observe(&place)?;
            changes.extend((after != before).then_some(Change { place, before, after }));
        }
        Ok(changes)
    }
}
