//! Runs one plan, starting at the point that its journal has reached.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Error, Result, ensure};

use super::{
    Prompter, RunEvent, Settings, StopRequest,
    places::{Places, Staged},
    proof::prove,
    reversal::Reversal,
    rollback::step_of,
    signals::Stopped,
    stage::ChangedMeanwhile,
    steps::{Execution, NotRestarted, Peers},
    trace::traced,
};
use crate::{
    engine::Catalog,
    journal::{Event, Journal, Progress, TaskId},
    model::Need,
    plan::{Action, Plan, Require, Safeguard, Stage, StageKind, Step, Task, Wait},
};

pub struct Runner<'a> {
    pub places: Places<'a>,
    pub catalog: &'a Catalog,
    pub journal: &'a Journal,
    pub settings: &'a Settings,
    pub prompter: &'a dyn Prompter,
    /// The facts to read when a safeguard is checked.
    pub needs: &'a BTreeSet<Need>,
    pub step_by_step: bool,
    pub changed: &'a AtomicBool,
    pub serial_lock: Mutex<()>,
    /// The subjects that someone else has repaired before this run came to them.
    pub repaired: BTreeSet<String>,
}

pub fn tasks_of(fix: usize, index: usize, stage: &Stage) -> Vec<(TaskId, &Task)> {
    stage
        .tasks
        .iter()
        .enumerate()
        .map(|(task, content)| (TaskId { fix, stage: index, task }, content))
        .collect()
}

impl Runner<'_> {
    /// Returns every error, in the order in which they happened.
    pub fn run_plan(&self, fix: usize, plan: &Plan) -> Vec<Error> {
        let stages = |wanted: fn(&StageKind) -> bool| {
            plan.stages.iter().enumerate().filter(move |(_, stage)| wanted(&stage.kind))
        };
        let run = |(index, stage)| self.run_stage(fix, index, stage, plan);

        // If the repairs are done, a resumed run must not loosen anything again.
        let mut repairs = stages(|kind| matches!(kind, StageKind::OneAtATime | StageKind::Batches));
        let is_repaired = (!self.repaired.is_empty() && self.repaired == plan.subjects)
            || repairs.all(|(index, stage)| self.tasks_left(fix, index, stage).is_empty());
        let worked = if is_repaired {
            Ok(())
        } else {
            self.recheck_safeguards(fix, plan)
                .and_then(|()| stages(|kind| !matches!(kind, StageKind::Prove)).try_for_each(run))
        };

        let mut errors: Vec<_> = worked.err().into_iter().flatten().collect();
        if !errors.is_empty() {
            self.repeat_optional_waits(fix, plan);
        }
        errors.extend(
            plan.stages
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(index, stage)| self.end_loosening(fix, index, stage).err()),
        );
        if errors.is_empty() {
            errors.extend(
                stages(|kind| matches!(kind, StageKind::Prove))
                    .try_for_each(run)
                    .err()
                    .into_iter()
                    .flatten(),
            );
        }
        errors
    }

    fn actions_done<'p>(&self, fix: usize, plan: &'p Plan) -> Vec<&'p Action> {
        let tasks =
            plan.stages.iter().enumerate().flat_map(|(index, stage)| tasks_of(fix, index, stage));
        let steps =
            tasks.filter(|(at, task)| self.is_done(*at, task)).flat_map(|(_, task)| &task.steps);
        steps.map(|step| &step.action).collect()
    }

    /// A safeguard that passed before the run was interrupted may fail now.
    fn recheck_safeguards(&self, fix: usize, plan: &Plan) -> Result<(), Vec<Error>> {
        for action in self.actions_done(fix, plan) {
            if let Action::Require(Require { safeguard }) = action {
                self.require(safeguard).map_err(|objection| vec![objection])?;
            }
        }
        Ok(())
    }

    /// A host that was just rolled back needs time to report Ready, before a safeguard looks at it.
    fn repeat_optional_waits(&self, fix: usize, plan: &Plan) {
        for action in self.actions_done(fix, plan) {
            if let Action::Wait(Wait { condition }) = action
                && condition.is_optional()
            {
                // The only possible error is a request to stop, which is already reported.
                let _ = self.wait(condition, &self.settings.stop);
            }
        }
    }

    fn is_done(&self, at: TaskId, task: &Task) -> bool {
        let progress = self.journal.with(|history| history.progress(at));
        progress.steps_done == task.steps.len() && !progress.is_rolling_back
    }

    fn tasks_left<'s>(
        &self,
        fix: usize,
        index: usize,
        stage: &'s Stage,
    ) -> Vec<(TaskId, &'s Task)> {
        let mut tasks = tasks_of(fix, index, stage);
        let is_repaired = |task: &Task| !stage.loosens() && self.repaired.contains(&task.subject);
        tasks.retain(|(at, task)| !self.is_done(*at, task) && !is_repaired(task));
        tasks
    }

    fn run_stage(
        &self,
        fix: usize,
        index: usize,
        stage: &Stage,
        plan: &Plan,
    ) -> Result<(), Vec<Error>> {
        if stage.loosens() {
            tasks_of(fix, index, stage)
                .iter()
                .try_for_each(|(at, task)| self.record_missed_rollback(*at, task))
                .map_err(|error| vec![error])?;
        }
        let tasks = self.tasks_left(fix, index, stage);
        let Some((first, rest)) = tasks.split_first() else {
            return Ok(());
        };
        self.prompter.on_event(RunEvent::Stage(&stage.title));
        let size = if matches!(stage.kind, StageKind::Batches) && !self.step_by_step {
            self.settings.batch
        } else {
            1
        };
        for batch in std::iter::once(std::slice::from_ref(first)).chain(rest.chunks(size)) {
            let errors = self
                .places
                .site
                .in_parallel(batch.to_vec(), |(at, task)| self.run_or_roll_back(at, task, plan))
                .into_iter()
                .flatten();
            let errors: Vec<_> = errors.collect();
            if !errors.is_empty() {
                return Err(errors);
            }
        }
        Ok(())
    }

    /// A `Loosen` task is rolled back even if the journal is not writable. This records it later.
    fn record_missed_rollback(&self, at: TaskId, task: &Task) -> Result<()> {
        let progress = self.journal.with(|history| history.progress(at));
        if let Some((step, first)) =
            progress.changes.first().filter(|_| progress.has_changed_something)
            && let Reversal::Back = self.forecast().reversal(first, step_of(task, *step)?)?
        {
            self.journal.record(Event::RollbackBegun { at })?;
        }
        Ok(())
    }

    /// A node that a loosened policy has let back in may get a good config from its sync pod.
    fn is_repaired_now(&self, at: TaskId, task: &Task) -> bool {
        let mut chosen = self.journal.with(|history| history.fixes[at.fix].chosen.clone());
        let is_loosening = chosen.plan.stages[at.stage].loosens();
        chosen.plan.subjects.retain(|subject| *subject == task.subject);
        let proof =
            || prove(&chosen, self.catalog.get(&chosen.id)?, &self.places.site.survey(self.needs)?);
        !is_loosening && !chosen.plan.subjects.is_empty() && proof().is_ok()
    }

    fn run_or_roll_back(&self, at: TaskId, task: &Task, plan: &Plan) -> Vec<Error> {
        let Err(error) = self.run_task(at, task) else {
            return Vec::new();
        };
        let first_restart = task.steps.iter().position(Step::loads_changes);
        let Progress { steps_begun, steps_done, .. } = self.progress(at);
        let rollback = if error.is::<Stopped>() {
            match first_restart.filter(|first| *first >= steps_begun) {
                Some(_) => self.roll_back_unloaded_changes(at, task),
                None => Ok(()),
            }
        } else if task.was_broken && !plan.loosens() {
            // The old state was broken too, so a rollback does not help. A plan that loosens a
            // policy is the exception: the old state works while the policy is loosened.
            Ok(())
        } else if error.is::<NotRestarted>() && first_restart == Some(steps_done) {
            self.roll_back_unloaded_changes(at, task)
        } else {
            self.roll_back(at, task)
        };
        if rollback.is_ok() && error.is::<ChangedMeanwhile>() && self.is_repaired_now(at, task) {
            let warning =
                format!("{} was repaired by something else, and is left alone.", task.subject);
            self.prompter.on_event(RunEvent::Warning(&warning));
            return Vec::new();
        }
        let failure = rollback
            .err()
            .map(|error| error.context(format!("{} could not be rolled back", task.subject)));
        std::iter::once(error).chain(failure).collect()
    }

    fn run_task(&self, at: TaskId, task: &Task) -> Result<()> {
        self.settings.stop.check()?;
        if self.journal.with(|history| history.progress(at).is_rolling_back) {
            self.roll_back(at, task)?;
        }
        self.recover_interrupted_step(at, task)?;
        let steps_done = self.journal.with(|history| history.progress(at).steps_done);
        // An edit is not made if the restart after it would be refused.
        task.steps_to_guard_now(steps_done)
            .try_for_each(|step| Execution::of(step).guard(self.places, Peers::All))?;
        for (index, step) in task.steps.iter().enumerate().skip(steps_done) {
            let never = &StopRequest::default();
            let stop = if task.may_stop_before(index) { &self.settings.stop } else { never };
            stop.check()?;
            ensure!(!self.step_by_step || self.prompter.confirm_step(&task.subject, step), Stopped);
            self.prompter.on_event(RunEvent::Step {
                subject: &task.subject,
                description: &step.to_string(),
            });
            traced("run", &task.subject, step, || self.run_step(at, index, step, stop))?;
        }
        Ok(())
    }

    /// After a crash: a step whose changes all happened is done, and any other starts again.
    fn recover_interrupted_step(&self, at: TaskId, task: &Task) -> Result<()> {
        if self.finish_interrupted_step(at)? {
            return Ok(());
        }
        let Progress { steps_done, changes, .. } = self.progress(at);
        let earlier = changes.iter().take_while(|(of, _)| *of < steps_done).count();
        for position in (earlier..changes.len()).rev() {
            self.revert(at, task, position, false)?;
        }
        // A pending restart must not load someone else's edit.
        if let Some((_, last)) = changes[..earlier].last()
            && task.steps[steps_done..].iter().any(Step::loads_changes)
        {
            ensure!(
                self.places.has_happened(last)?,
                "{} was changed back by someone else since",
                last.place
            );
        }
        Ok(())
    }

    /// Records the step that was running as done, if all of its changes have happened.
    pub(super) fn finish_interrupted_step(&self, at: TaskId) -> Result<bool> {
        let Progress { steps_done: step, changes, .. } = self.progress(at);
        let in_flight = changes.iter().filter(|(of, _)| *of == step);
        let happened = in_flight.map(|(_, change)| self.places.has_happened(change));
        let happened = happened.collect::<Result<Vec<_>>>()?;
        let is_done = !happened.is_empty() && !happened.contains(&false);
        if is_done {
            self.journal.record(Event::StepDone { at, step })?;
        }
        Ok(is_done)
    }

    fn run_step(&self, at: TaskId, index: usize, step: &Step, stop: &StopRequest) -> Result<()> {
        let execution = Execution::of(step);
        execution.guard(self.places, Peers::All)?;
        let begin = |staged: &[Staged]| {
            let changes = staged.iter().map(|staged| staged.change.clone()).collect();
            self.journal.record(Event::StepBegun { at, step: index, changes })
        };
        match execution {
            Execution::Change(step) => {
                let staged = step.stage(self, at.fix)?;
                begin(&staged)?;
                for change in staged {
                    self.mark_changed();
                    self.places.make(self.journal.run(), change)?;
                }
            }
            Execution::Direct(step) => {
                begin(&[])?;
                step.run(self, stop)?;
            }
        }
        self.journal.note(Event::StepDone { at, step: index });
        Ok(())
    }

    /// Call it before the change: a request can take effect even if its reply is lost.
    pub(super) fn mark_changed(&self) {
        self.changed.store(true, Ordering::Relaxed);
    }

    pub(super) fn require(&self, safeguard: &Safeguard) -> Result<()> {
        let objections = safeguard.objections(self.places.site.survey(self.needs)?.cx());
        ensure!(objections.is_empty(), objections.join("; "));
        Ok(())
    }

    /// Neither a signal nor a failure of the journal stops this.
    fn end_loosening(&self, fix: usize, index: usize, stage: &Stage) -> Result<()> {
        let StageKind::Loosen { until } = &stage.kind else {
            return Ok(());
        };
        let mut tasks = tasks_of(fix, index, stage);
        tasks.retain(|(at, _)| self.journal.with(|history| history.progress(*at).needs_rollback()));
        if tasks.is_empty() {
            return Ok(());
        }
        self.prompter.on_event(RunEvent::Stage(&stage.rollback_title()));
        self.require(until).context("the loosened policy was not restored")?;
        let mut failures = Vec::new();
        for (at, task) in tasks.into_iter().rev() {
            let Err(error) = self.roll_back(at, task) else {
                continue;
            };
            failures.push(format!("{} could not be rolled back: {error:#}", task.subject));
            // This host may be down now, so do not restart another.
            if self.journal.with(|history| history.progress(at).is_rolling_back) {
                break;
            }
        }
        ensure!(failures.is_empty(), failures.join("; "));
        Ok(())
    }
}
