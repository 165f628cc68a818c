//! A run: its journal, its locks, and its fixes from consent to proof or back.

use std::{
    collections::BTreeSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{
    Prompter, RunEvent, Settings, lock::Locks, places::Places, proof::prove, runner::Runner,
    signals::Stopped,
};
use crate::{
    engine::{Catalog, Selection},
    formats::program::Program,
    journal::{ChosenFix, Event, FixReport, Journal, Outcome, Owner, RunStatus, Summary},
    model::{Facts, Need, Source},
    plan::{Plan, Step},
    sources::Site,
};

pub const PROOF_STAGE: &str = "Scan again";

/// What a run works with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub site: &'a Site,
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    pub prompter: &'a dyn Prompter,
}

impl<'a> Context<'a> {
    pub fn places(&self) -> Places<'a> {
        Places { site: self.site, state_dir: &self.settings.state_dir }
    }
}

pub struct Run<'a> {
    context: Context<'a>,
    journal: Journal,
    locks: Locks<'a>,
    needs: BTreeSet<Need>,
    changed: AtomicBool,
}

impl<'a> Run<'a> {
    pub fn new(context: Context<'a>, journal: Journal) -> Self {
        let locks = Locks::new(context.places(), journal.run());
        Self {
            context,
            journal,
            locks,
            needs: context.catalog.needs(&Selection::default()),
            changed: AtomicBool::new(false),
        }
    }

    /// Journals the fix as chosen, so that `resume` knows which locks may be its own, then locks.
    /// Returns its number in the run.
    pub fn choose(&mut self, fix: ChosenFix, facts: &Facts) -> Result<usize> {
        let (number, plan) = (self.journal.with(|history| history.fixes.len()), fix.plan.clone());
        // Such a run began with a fix of the inventory. Its `undo` could not tell clusters apart.
        let lacks_identity = self.journal.with(|history| history.header.cluster.is_empty())
            && facts.identity().is_ok_and(|it| !it.is_empty());
        ensure!(
            !lacks_identity || plan.steps().all(Step::is_local),
            "the cluster could not be identified when this run began; apply again"
        );
        self.journal.record(Event::FixChosen(fix))?;
        self.lock(&plan, facts).inspect_err(|refusal| {
            self.journal.note(Event::FixEnded {
                fix: number,
                outcome: Outcome::Refused,
                message: format!("{refusal:#}"),
            });
        })?;
        Ok(number)
    }

    /// Runs a fix and proves it. Also returns the facts of the proof, if the proof passed.
    pub fn finish(&self, fix: usize, step_by_step: bool) -> (FixReport, Option<Facts>) {
        let chosen = self.journal.with(|history| history.fixes[fix].chosen.clone());
        let mut errors = self.runner(step_by_step).run_plan(fix, &chosen.plan);
        let facts = errors
            .is_empty()
            .then(|| self.detect_again(&chosen).map_err(|error| errors.push(error)).ok())
            .flatten();
        let outcome = match errors.first() {
            None if chosen.plan.only_relieves => Outcome::Relieved,
            None => Outcome::Fixed,
            Some(error) if error.is::<Stopped>() => Outcome::Unfinished,
            Some(_) => Outcome::Failed,
        };
        let reasons: Vec<_> = errors.iter().map(|error| format!("{error:#}")).unique().collect();
        self.journal.note(Event::FixEnded { fix, outcome, message: reasons.join("; ") });
        (report(&chosen, outcome).because(reasons), facts)
    }

    fn detect_again(&self, fix: &ChosenFix) -> Result<Facts> {
        self.context.prompter.on_event(RunEvent::Stage(PROOF_STAGE));
        let facts = self.context.site.survey(&self.needs)?;
        if !fix.plan.only_relieves {
            prove(fix, self.context.catalog.get(&fix.id)?, &facts)?;
            let cluster = self.journal.with(|history| history.header.cluster.clone());
            ensure!(
                !facts.is_another_cluster_than(&cluster),
                "a fresh scan reached another cluster; check the kubeconfig and the load balancer"
            );
        }
        Ok(facts)
    }

    pub fn close(mut self, summary: &mut Summary) {
        self.locks.release(self.context.prompter);
        if self
            .journal
            .with(|history| history.fixes.iter().all(|fix| fix.outcome == Some(Outcome::Refused)))
        {
            return self.journal.discard();
        }
        let status = self.journal.with(|history| match history.status {
            RunStatus::PartlyUndone if history.tasks_in_effect().is_empty() => RunStatus::Undone,
            RunStatus::Unfinished if history.unfinished_fix().is_none() => RunStatus::Done,
            unchanged => unchanged,
        });
        self.journal.note(Event::Closed { status });
        if !self.journal.is_whole() {
            self.context.prompter.on_event(RunEvent::Warning("The journal's last records could not be written. `resume` and `undo` read the missing state from the hosts."));
        }
        summary.run = Some(self.journal.run().to_owned());
        summary.changed = self.changed.load(Ordering::Relaxed);
        summary.loosened = self.journal.with(|history| history.loosened());
    }

    fn runner(&self, step_by_step: bool) -> Runner<'_> {
        let Context { settings, prompter, .. } = self.context;
        let (journal, needs, changed) = (&self.journal, &self.needs, &self.changed);
        Runner {
            places: self.context.places(),
            journal,
            settings,
            prompter,
            needs,
            step_by_step,
            changed,
            serial_lock: Mutex::default(),
        }
    }

    fn lock(&mut self, plan: &Plan, facts: &Facts) -> Result<()> {
        self.locks.take(plan, facts, self.context.settings.break_lock, self.context.prompter)
    }

    /// Makes sure that the journal's sources still lead to its cluster, and locks it.
    fn reopen(&mut self) -> Result<()> {
        let facts = self.context.site.survey(&self.needs)?;
        let (cluster, plans) = self.journal.with(|history| {
            (history.header.cluster.clone(), history.plans().cloned().collect_vec())
        });
        refuse_foreign_api(&facts)?;
        ensure!(
            !facts.is_another_cluster_than(&cluster),
            "the run's sources now lead to another cluster; restore its inventory and kubeconfig"
        );
        let changes_the_cluster = plans.iter().flat_map(Plan::steps).any(|step| !step.is_local());
        ensure!(
            cluster.is_empty()
                || !changes_the_cluster
                || facts.identity().is_ok_and(|it| !it.is_empty()),
            "neither a master nor the API can be read, so this may be another cluster; `{Program} scan` says why"
        );
        plans.iter().try_for_each(|plan| self.lock(plan, &facts))
    }

    fn resume(&mut self) -> Result<Vec<FixReport>> {
        let (status, unfinished) =
            self.journal.with(|history| (history.status, history.unfinished_fix()));
        let run = self.journal.run().to_owned();
        ensure!(
            status != RunStatus::Undone,
            "run {run} is undone; `{Program} apply` starts a new one"
        );
        ensure!(
            status != RunStatus::PartlyUndone,
            "run {run} is partly undone; `{Program} undo {run}` finishes that"
        );
        // Even a finished run may have a lock left to release.
        self.reopen()?;
        let Some(fix) = unfinished else {
            return Ok(Vec::new());
        };
        let remaining = self.journal.with(|history| history.remaining_work(fix));
        ensure!(
            self.context.prompter.confirm(&remaining, &format!("Resume run {run}?")),
            "the run was not resumed"
        );
        self.journal.record(Event::Resumed { owner: Owner::of_this_process() })?;
        Ok(vec![self.finish(fix, false).0])
    }

    fn undo(&mut self) -> Result<Vec<FixReport>> {
        self.reopen()?;
        if self.journal.with(|history| history.status == RunStatus::Undone) {
            return Ok(Vec::new());
        }
        let runner = self.runner(false);
        let (tasks, fixes) = self.journal.with(|history| {
            let tasks = history
                .tasks_in_effect()
                .into_iter()
                .filter_map(|at| Some((at, history.task(at)?.clone(), history.progress(at))));
            (tasks.collect_vec(), history.fixes.iter().map(|fix| fix.chosen.clone()).collect_vec())
        });
        runner.refuse_later_edits(tasks.iter().flat_map(|(_, _, progress)| {
            progress.changes.iter().rev().map(|(_, change)| change)
        }))?;
        let touched = tasks.iter().map(|(at, ..)| &fixes[at.fix]).unique_by(|fix| &fix.id);
        let breaks = touched.map(|fix| {
            format!(
                "{} comes back on {}. {}",
                fix.id,
                fix.plan.subjects.iter().join(", "),
                fix.plan.undo_breaks
            )
        });
        let lasting_effects = |fix| self.journal.with(|history| history.lasting_effects(fix));
        let lasting = (0..fixes.len()).flat_map(lasting_effects).unique();
        let question = format!("Undo run {}?", self.journal.run());
        ensure!(
            self.context.prompter.confirm(&breaks.chain(lasting).collect_vec(), &question),
            "the run was not undone"
        );

        self.journal.record(Event::UndoBegun { owner: Owner::of_this_process() })?;
        let mut reports = Vec::new();
        for (index, fix) in fixes.iter().enumerate().rev() {
            self.context.prompter.on_event(RunEvent::Stage(&format!("Undo {}", fix.id)));
            let undone =
                tasks.iter().filter(|(at, ..)| at.fix == index).try_for_each(|(at, task, _)| {
                    self.context.settings.stop.check()?;
                    runner.roll_back(*at, task)
                });
            let Err(error) = undone else {
                self.journal.note(Event::FixEnded {
                    fix: index,
                    outcome: Outcome::Undone,
                    message: String::new(),
                });
                reports.push(report(fix, Outcome::Undone).because(lasting_effects(index)));
                continue;
            };
            let outcome = if error.is::<Stopped>() { Outcome::Unfinished } else { Outcome::Failed };
            reports.push(report(fix, outcome).because([format!("{error:#}")]));
            break;
        }
        Ok(reports)
    }

    fn conclude(mut self, command: fn(&mut Self) -> Result<Vec<FixReport>>) -> Summary {
        let mut summary = Summary::default();
        match command(&mut self) {
            Ok(fixes) => summary.fixes = fixes,
            Err(refusal) => summary.refusal = Some(format!("{refusal:#}")),
        }
        self.close(&mut summary);
        summary
    }
}

pub fn resume(context: Context, journal: Journal) -> Summary {
    Run::new(context, journal).conclude(Run::resume)
}

pub fn undo(context: Context, journal: Journal) -> Summary {
    Run::new(context, journal).conclude(Run::undo)
}

pub fn refuse_foreign_api(facts: &Facts) -> Result<()> {
    match facts.source_gap(Source::Api).filter(|_| facts.cluster.is_foreign) {
        Some(gap) => bail!(gap.reason),
        None => Ok(()),
    }
}

fn report(fix: &ChosenFix, outcome: Outcome) -> FixReport {
    FixReport {
        subjects: fix.plan.subjects.iter().cloned().collect(),
        risk: fix.plan.risk(),
        ..FixReport::new(&fix.id, outcome, &[])
    }
}
