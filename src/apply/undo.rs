//! `undo`: change by change, so that one conflict costs only its own change.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{
    RunEvent,
    reversal::{Forecast, Reversal},
    rollback::step_of,
    run::{Run, report},
    runner::Runner,
    signals::Stopped,
};
use crate::{
    formats::program::Program,
    journal::{ChosenFix, Event, FixReport, Outcome, Owner, Place, RunStatus, TaskId},
    plan::{Action, Task},
};

#[derive(Default)]
pub struct UndoOptions {
    /// The ids of the fixes to undo. Empty for all.
    pub only: Vec<String>,
    pub is_dry_run: bool,
}

/// What there is to undo of one fix.
struct Work {
    number: usize,
    fix: ChosenFix,
    /// Newest first.
    tasks: Vec<(TaskId, Task)>,
    is_irreversible: bool,
    lasting_effects: Vec<String>,
    /// Why it will not be wholly undone, as far as that is known at the start.
    problems: Vec<String>,
}

impl Run<'_> {
    pub(super) fn undo(&mut self, options: &UndoOptions) -> Result<Vec<FixReport>> {
        let facts = self.reopen(!options.is_dry_run)?;
        if self.journal.with(|history| history.status == RunStatus::Undone) {
            return Ok(Vec::new());
        }
        let (runner, run) = (self.runner(false), self.journal.run());
        runner.refuse_lost_plan(&facts)?;
        let work = runner.work_to_undo(&options.only)?;
        if work.iter().any(|it| it.is_irreversible) && work.iter().all(Work::restores_nothing) {
            let reasons =
                work.iter().filter(|it| it.is_irreversible).flat_map(Work::why_irreversible);
            bail!(
                "run {run} has nothing that can be undone. {} To undo an earlier run, name it: `{Program} runs` lists them.",
                reasons.unique().join(" ")
            );
        }
        if options.is_dry_run {
            let mut forecast = runner.forecast();
            return Ok(work.iter().map(|it| runner.foresee(it, &mut forecast)).collect());
        }
        let breaks = work.iter().filter(|it| !it.tasks.is_empty()).map(Work::what_breaks).unique();
        let lasting = work.iter().flat_map(|it| it.lasting_effects.clone()).unique();
        ensure!(
            self.context
                .prompter
                .confirm(&breaks.chain(lasting).collect_vec(), &format!("Undo run {run}?")),
            "the run was not undone"
        );

        self.journal.record(Event::UndoBegun { owner: Owner::of_this_process() })?;
        let mut reports = Vec::new();
        let mut work = work.iter();
        for fix in work.by_ref() {
            match runner.undo_fix(fix) {
                Ok(ended) => reports.push(ended),
                Err(error) => {
                    let outcome =
                        if error.is::<Stopped>() { Outcome::Unfinished } else { Outcome::Failed };
                    reports.push(report(&fix.fix, outcome).because([format!("{error:#}")]));
                    break;
                }
            }
        }
        let skipped = |it: &Work| {
            report(&it.fix, Outcome::Skipped).because(["the undo ended before it".to_owned()])
        };
        reports.extend(work.map(skipped));
        Ok(reports)
    }
}

impl Work {
    fn restores_nothing(&self) -> bool {
        self.tasks.is_empty() && self.problems.is_empty()
    }

    fn why_irreversible(&self) -> Vec<String> {
        match &self.lasting_effects[..] {
            [] => vec!["A restart cannot be undone.".to_owned()],
            effects => effects.to_vec(),
        }
    }

    fn what_breaks(&self) -> String {
        let ChosenFix { id, plan, .. } = &self.fix;
        format!("{id} comes back on {}. {}", plan.subjects.iter().join(", "), plan.undo_breaks)
    }
}

impl Runner<'_> {
    /// The latest fix first.
    fn work_to_undo(&self, only: &[String]) -> Result<Vec<Work>> {
        let fixes = self.journal.with(|history| {
            history.fixes.iter().map(|fix| (fix.chosen.clone(), fix.outcome)).collect_vec()
        });
        let ids = fixes.iter().map(|(fix, _)| &fix.id).unique().collect_vec();
        if let Some(id) = only.iter().find(|id| !ids.contains(id)) {
            bail!(
                "run {} has no fix {id:?}; it has: {}",
                self.journal.run(),
                ids.iter().join(", ")
            );
        }
        let due = fixes.into_iter().enumerate().rev().filter(|(_, (fix, outcome))| {
            (only.is_empty() || only.contains(&fix.id))
                && !matches!(outcome, Some(Outcome::Undone | Outcome::Refused))
        });
        let work = due.map(|(number, (fix, _))| {
            let problems = self.recover_lost_records(number)?;
            Ok(self.journal.with(|history| {
                let tasks = history.tasks_in_effect().into_iter().filter(|at| at.fix == number);
                Work {
                    number,
                    fix,
                    tasks: tasks.filter_map(|at| Some((at, history.task(at)?.clone()))).collect(),
                    is_irreversible: history.is_irreversible(number),
                    lasting_effects: history.lasting_effects(number),
                    problems,
                }
            }))
        });
        work.collect()
    }

    fn foresee(&self, work: &Work, forecast: &mut Forecast) -> FixReport {
        if work.is_irreversible {
            return report(&work.fix, Outcome::Irreversible).because(work.why_irreversible());
        }
        let (mut lines, mut is_whole) = (work.problems.clone(), work.problems.is_empty());
        for (at, task) in &work.tasks {
            let progress = self.progress(*at);
            for (step, change) in progress.changes.iter().rev() {
                let reversal =
                    step_of(task, *step).and_then(|step| forecast.reversal(change, step));
                is_whole &= !matches!(reversal, Ok(Reversal::Conflict) | Err(_));
                lines.push(
                    reversal.map_or_else(|it| format!("{it:#}"), |it| it.describe(&change.place)),
                );
            }
            let restarts =
                task.steps.iter().filter(|it| it.loads_changes() && progress.may_be_loaded(task));
            lines.extend(restarts.map(|step| format!("{step} on {}", task.subject)));
        }
        let outcome = if is_whole { Outcome::Shown } else { Outcome::Refused };
        let consequences = [work.what_breaks()].into_iter().chain(work.lasting_effects.clone());
        report(&work.fix, outcome).because(lines.into_iter().dedup().chain(consequences))
    }

    /// An error ends the whole undo: a signal, or a restart that failed and may have left a host down.
    fn undo_fix(&self, work: &Work) -> Result<FixReport> {
        if work.is_irreversible {
            return Ok(report(&work.fix, Outcome::Irreversible).because(work.why_irreversible()));
        }
        self.prompter.on_event(RunEvent::Stage(&format!("Undo {}", work.fix.id)));
        let mut left = Left { problems: work.problems.clone(), remarks: Vec::new() };
        for (at, task) in &work.tasks {
            self.settings.stop.check()?;
            self.undo_task(*at, task, &mut left)?;
        }
        if !left.problems.is_empty() {
            return Ok(report(&work.fix, Outcome::Failed).because(left.problems));
        }
        let message = left.remarks.join("; ");
        self.journal.note(Event::FixEnded { fix: work.number, outcome: Outcome::Undone, message });
        Ok(report(&work.fix, Outcome::Undone)
            .because(left.remarks)
            .because(work.lasting_effects.clone()))
    }

    fn undo_task(&self, at: TaskId, task: &Task, left: &mut Left) -> Result<()> {
        let (progress, earlier_problems) = (self.progress(at), left.problems.len());
        let may_restart = progress.has_changed_something && progress.may_be_loaded(task);
        if let Err(refusal) = self.begin_rollback(at, task, may_restart) {
            left.problems.push(format!("{}: {refusal:#}", task.subject));
            return Ok(());
        }
        let mut needs_restart = progress.is_rolling_back;
        for (position, (step, change)) in progress.changes.iter().enumerate().rev() {
            // A setting that stays may name what the fix created. Any host may name a node group.
            let may_be_needed = match (&change.place, &step_of(task, *step)?.action) {
                (_, Action::CopyConfigMap(_)) => !left.problems.is_empty(),
                (Place::File(_) | Place::ConfigMap(_), _) => left.problems.len() > earlier_problems,
                _ => false,
            };
            if change.before.is_none() && may_be_needed {
                left.problems.push(format!(
                    "{} is kept, since a change that stays may need it",
                    change.place
                ));
                continue;
            }
            match self.revert(at, task, position, may_restart) {
                Ok(Reversal::Restore | Reversal::Rewrite { .. } | Reversal::Back) => {
                    needs_restart = true
                }
                Ok(gone @ Reversal::Gone(_)) => left.remarks.push(gone.describe(&change.place)),
                Ok(conflict @ Reversal::Conflict) => {
                    left.problems.push(conflict.describe(&change.place))
                }
                // The write may have happened, so the next undo has to restart the service.
                Err(error) => {
                    left.problems.push(format!("{error:#}"));
                    return Ok(());
                }
            }
        }
        if may_restart && needs_restart {
            self.repeat_restarts(task)?;
        }
        let is_whole = left.problems.len() == earlier_problems;
        self.journal.note(if is_whole {
            Event::RollbackDone { at }
        } else {
            Event::RollbackPartlyDone { at }
        });
        Ok(())
    }
}

/// What the undo of one fix has not restored.
struct Left {
    /// Changes that stay.
    problems: Vec<String>,
    /// Changes that were gone.
    remarks: Vec<String>,
}
