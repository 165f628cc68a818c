//! Carries one journalled plan forward from wherever the journal leaves it.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Error, Result, ensure};

use super::{
    News, Operator, Settings,
    places::{Places, Staged},
    signals::Stopped,
    steps::{Execution, Peers},
    trace::traced,
};
use crate::{
    journal::{Event, Journal, TaskId},
    model::Need,
    plan::{Action, Plan, Require, Safeguard, Stage, StageKind, Step, Task, Wait},
};

pub struct Runner<'a> {
    pub places: Places<'a>,
    pub journal: &'a Journal,
    pub settings: &'a Settings,
    pub operator: &'a dyn Operator,
    /// What a safeguard's fresh look collects.
    pub needs: &'a BTreeSet<Need>,
    pub step_by_step: bool,
    pub changed: &'a AtomicBool,
    pub serial_turn: Mutex<()>,
}

fn tasks_of(fix: usize, index: usize, stage: &Stage) -> Vec<(TaskId, &Task)> {
    stage
        .tasks
        .iter()
        .enumerate()
        .map(|(task, content)| (TaskId { fix, stage: index, task }, content))
        .collect()
}

impl Runner<'_> {
    /// Everything that went wrong, the first cause first.
    pub fn carry_out(&self, fix: usize, plan: &Plan) -> Vec<Error> {
        let stages = |wanted: fn(&StageKind) -> bool| {
            plan.stages.iter().enumerate().filter(move |(_, stage)| wanted(&stage.kind))
        };
        let run = |(index, stage)| self.run_stage(fix, index, stage, plan);

        // With the repairs done, a resumed run has no cause to loosen anything again.
        let mut repairs = stages(|kind| matches!(kind, StageKind::OneAtATime | StageKind::Batches));
        let is_repaired = repairs.all(|(index, stage)| {
            tasks_of(fix, index, stage).iter().all(|(at, task)| self.is_done(*at, task))
        });
        let worked = if is_repaired {
            Ok(())
        } else {
            self.ask_safeguards_again(fix, plan)
                .and_then(|()| stages(|kind| !matches!(kind, StageKind::Prove)).try_for_each(run))
        };

        let mut errors: Vec<_> = worked.err().into_iter().flatten().collect();
        if !errors.is_empty() {
            self.let_things_settle(fix, plan);
        }
        errors.extend(
            plan.stages
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(index, stage)| self.tighten(fix, index, stage).err()),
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

    /// What a safeguard allowed before the run was interrupted, it may not allow now.
    fn ask_safeguards_again(&self, fix: usize, plan: &Plan) -> Result<(), Vec<Error>> {
        for action in self.actions_done(fix, plan) {
            if let Action::Require(Require { safeguard }) = action {
                self.require(safeguard).map_err(|objection| vec![objection])?;
            }
        }
        Ok(())
    }

    /// A host that was just put back needs a moment to show the safeguard that it works again.
    fn let_things_settle(&self, fix: usize, plan: &Plan) {
        for action in self.actions_done(fix, plan) {
            if let Action::Wait(Wait { condition }) = action
                && condition.is_optional()
            {
                // It can only be cut short by a request to stop, which has been reported already.
                let _ = self.wait(condition, &self.settings.stop);
            }
        }
    }

    fn is_done(&self, at: TaskId, task: &Task) -> bool {
        let progress = self.journal.with(|history| history.progress(at));
        progress.steps_done == task.steps.len() && !progress.is_being_put_back
    }

    fn run_stage(
        &self,
        fix: usize,
        index: usize,
        stage: &Stage,
        plan: &Plan,
    ) -> Result<(), Vec<Error>> {
        let mut tasks = tasks_of(fix, index, stage);
        if matches!(stage.kind, StageKind::Loosen { .. }) {
            tasks
                .iter()
                .try_for_each(|(at, _)| self.notice_if_put_back(*at))
                .map_err(|error| vec![error])?;
        }
        tasks.retain(|(at, task)| !self.is_done(*at, task));
        let Some((first, rest)) = tasks.split_first() else {
            return Ok(());
        };
        self.operator.hear(News::Stage(&stage.title));
        let size = if matches!(stage.kind, StageKind::Batches) && !self.step_by_step {
            self.settings.batch
        } else {
            1
        };
        for batch in std::iter::once(std::slice::from_ref(first)).chain(rest.chunks(size)) {
            let errors = self
                .places
                .site
                .in_parallel(batch.to_vec(), |(at, task)| self.run_or_put_back(at, task, plan))
                .into_iter()
                .flatten();
            let errors: Vec<_> = errors.collect();
            if !errors.is_empty() {
                return Err(errors);
            }
        }
        Ok(())
    }

    /// A loosening is put back even when the journal cannot say so.
    fn notice_if_put_back(&self, at: TaskId) -> Result<()> {
        let progress = self.journal.with(|history| history.progress(at));
        if let Some((_, first)) =
            progress.changes.first().filter(|_| progress.has_changed_something)
            && !self.places.has_happened(first)?
        {
            self.journal.record(Event::PutBackBegun { at })?;
        }
        Ok(())
    }

    fn run_or_put_back(&self, at: TaskId, task: &Task, plan: &Plan) -> Vec<Error> {
        let Err(error) = self.run_task(at, task) else {
            return Vec::new();
        };
        let put_back = if error.is::<Stopped>() {
            self.take_back_unloaded_changes(at, task)
        } else if task.was_broken && !plan.loosens() {
            // It would be no better off. Only while something is loosened may what was broken work.
            Ok(())
        } else {
            self.put_back(at, task)
        };
        let failure = put_back
            .err()
            .map(|error| error.context(format!("{} could not be put back", task.subject)));
        std::iter::once(error).chain(failure).collect()
    }

    fn run_task(&self, at: TaskId, task: &Task) -> Result<()> {
        self.settings.stop.check()?;
        if self.journal.with(|history| history.progress(at).is_being_put_back) {
            self.put_back(at, task)?;
        }
        self.settle_step_in_flight(at)?;
        let steps_done = self.journal.with(|history| history.progress(at).steps_done);
        // An edit is not made if the restart after it would be refused.
        task.foreseeable_steps(steps_done)
            .try_for_each(|step| Execution::of(step).guard(self.places, Peers::All))?;
        for (index, step) in task.steps.iter().enumerate().skip(steps_done) {
            if task.may_stop_before(index) {
                self.settings.stop.check()?;
            }
            ensure!(!self.step_by_step || self.operator.allows_step(&task.subject, step), Stopped);
            self.operator.hear(News::Step { subject: &task.subject, doing: &step.to_string() });
            traced("run", &task.subject, step, || self.run_step(at, index, step))?;
        }
        Ok(())
    }

    /// After a crash: a step whose changes all happened is done, and any other starts afresh.
    fn settle_step_in_flight(&self, at: TaskId) -> Result<()> {
        let progress = self.journal.with(|history| history.progress(at));
        let step = progress.steps_done;
        let (in_flight, earlier): (Vec<_>, Vec<_>) =
            progress.changes.iter().partition(|(of, _)| *of == step);
        let happened = in_flight
            .iter()
            .map(|(_, change)| self.places.has_happened(change))
            .collect::<Result<Vec<_>>>()?;
        if !happened.is_empty() && !happened.contains(&false) {
            return self.journal.record(Event::StepDone { at, step });
        }
        for (_, change) in in_flight.iter().rev() {
            self.revert(at, change)?;
        }
        // A restart that is still owed must not load someone else's edit.
        if let Some((_, last)) = earlier.last() {
            ensure!(
                self.places.has_happened(last)?,
                "{} was changed back by someone else since",
                last.place
            );
        }
        Ok(())
    }

    fn run_step(&self, at: TaskId, index: usize, step: &Step) -> Result<()> {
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
                step.run(self, &self.settings.stop)?;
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
        let objections = safeguard.objections(&self.places.site.survey(self.needs)?);
        ensure!(objections.is_empty(), objections.join("; "));
        Ok(())
    }

    /// Neither a signal nor a failure of the journal stops this.
    fn tighten(&self, fix: usize, index: usize, stage: &Stage) -> Result<()> {
        let StageKind::Loosen { until } = &stage.kind else {
            return Ok(());
        };
        let mut tasks = tasks_of(fix, index, stage);
        tasks.retain(|(at, _)| {
            self.journal.with(|history| history.progress(*at).needs_putting_back())
        });
        if tasks.is_empty() {
            return Ok(());
        }
        self.operator.hear(News::Stage(&stage.put_back_title()));
        self.require(until).context("what was loosened stays so")?;
        let mut failures = Vec::new();
        for (at, task) in tasks.into_iter().rev() {
            let Err(error) = self.put_back(at, task) else {
                continue;
            };
            failures.push(format!("{} could not be put back: {error:#}", task.subject));
            // It may be down now, and a run never takes down a second.
            if self.journal.with(|history| history.progress(at).is_being_put_back) {
                break;
            }
        }
        ensure!(failures.is_empty(), failures.join("; "));
        Ok(())
    }
}
