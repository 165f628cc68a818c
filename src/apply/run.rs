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
    Prompter, RunEvent, Settings,
    lock::{Locks, changes_a_webhook},
    places::Places,
    proof::{await_controller, prove},
    reversal::Reversal,
    rollback::step_of,
    runner::{Runner, tasks_of},
    signals::Stopped,
    undo::UndoOptions,
};
use crate::{
    engine::{Catalog, Selection},
    formats::program::Program,
    journal::{
        Change, ChosenFix, Event, FixHistory, FixReport, Journal, Outcome, Owner, RunStatus,
        Summary,
    },
    model::{Component, Facts, Need, Source},
    plan::{Plan, Step, Task, by_hand},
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
    pub(super) context: Context<'a>,
    pub(super) journal: Journal,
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
        self.finish_with(&self.runner(step_by_step), fix)
    }

    fn finish_with(&self, runner: &Runner, fix: usize) -> (FixReport, Option<Facts>) {
        let chosen = self.journal.with(|history| history.fixes[fix].chosen.clone());
        let mut errors = runner.run_plan(fix, &chosen.plan);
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
        let master = chosen.plan.spare_login.as_ref().zip(facts.as_ref());
        let kubeconfig_command = master.map(|(master, facts)| {
            let own =
                self.context.site.sources().kubeconfig.and_then(|it| it.paths.into_iter().next());
            by_hand::kubeconfig_command(master, own.as_deref(), facts)
        });
        (FixReport { kubeconfig_command, ..report(&chosen, outcome).because(reasons) }, facts)
    }

    fn detect_again(&self, fix: &ChosenFix) -> Result<Facts> {
        self.context.prompter.on_event(RunEvent::Stage(PROOF_STAGE));
        let entry = self.context.catalog.get(&fix.id)?;
        if entry.check.is_some_and(|check| check.awaits_controller()) {
            await_controller(fix, entry, self.context)?;
        }
        let facts = self.context.site.survey(&self.needs)?;
        if !fix.plan.only_relieves {
            prove(fix, entry, &facts)?;
            let cluster = self.journal.with(|history| history.header.cluster.clone());
            ensure!(
                !facts.is_another_cluster_than(&cluster),
                "a fresh scan reached another cluster; check the kubeconfig and the load balancer"
            );
        }
        Ok(facts)
    }

    pub fn close(mut self, summary: &mut Summary) {
        (summary.loosened_by, summary.loosened) = self.locks.left_loosened();
        self.locks.release(self.context.prompter);
        if self
            .journal
            .with(|history| history.fixes.iter().all(|fix| fix.outcome == Some(Outcome::Refused)))
        {
            return self.journal.discard();
        }
        let is_undone =
            |fix: &FixHistory| matches!(fix.outcome, Some(Outcome::Undone | Outcome::Refused));
        let status = self.journal.with(|history| match history.status {
            RunStatus::PartlyUndone if history.fixes.iter().all(is_undone) => RunStatus::Undone,
            RunStatus::Unfinished if history.unfinished_fix().is_none() => RunStatus::Done,
            unchanged => unchanged,
        });
        self.journal.note(Event::Closed { status });
        if !self.journal.is_whole() {
            self.context.prompter.on_event(RunEvent::Warning("The journal's last records could not be written. `resume` and `undo` read the missing state from the hosts."));
        }
        summary.run = Some(self.journal.run().to_owned());
        summary.changed = self.changed.load(Ordering::Relaxed);
        self.journal.with(|history| {
            summary.can_be_undone = !history.tasks_in_effect().is_empty();
            summary.loosened.extend(history.loosened());
        });
    }

    pub(super) fn runner(&self, step_by_step: bool) -> Runner<'_> {
        let Context { catalog, settings, prompter, .. } = self.context;
        let (journal, needs, changed) = (&self.journal, &self.needs, &self.changed);
        Runner {
            places: self.context.places(),
            catalog,
            journal,
            settings,
            prompter,
            needs,
            step_by_step,
            changed,
            serial_lock: Mutex::default(),
            repaired: BTreeSet::new(),
        }
    }

    fn lock(&mut self, plan: &Plan, facts: &Facts) -> Result<()> {
        self.locks.take(plan, facts, self.context.settings.break_lock, self.context.prompter)
    }

    /// Makes sure that the journal's sources still lead to its cluster.
    pub(super) fn reopen(&mut self, with_lock: bool) -> Result<Facts> {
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
        let plans = plans.iter().sorted_by_key(|plan| !changes_a_webhook(plan));
        plans.filter(|_| with_lock).try_for_each(|plan| self.lock(plan, &facts))?;
        Ok(facts)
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
        let facts = self.reopen(true)?;
        self.runner(false).refuse_lost_plan(&facts)?;
        let Some(fix) = unfinished else {
            return Ok(Vec::new());
        };
        let remaining = self.journal.with(|history| history.remaining_work(fix));
        ensure!(
            self.context.prompter.confirm(&remaining, &format!("Resume run {run}?")),
            "the run was not resumed"
        );
        self.journal.record(Event::Resumed { owner: Owner::of_this_process() })?;
        let runner =
            Runner { repaired: self.repaired_by_others(fix, &facts)?, ..self.runner(false) };
        Ok(vec![self.finish_with(&runner, fix).0])
    }

    /// The subjects that the fix has not begun to repair, and that its check no longer reports.
    fn repaired_by_others(&self, fix: usize, facts: &Facts) -> Result<BTreeSet<String>> {
        let mut chosen = self.journal.with(|history| history.fixes[fix].chosen.clone());
        let entry = self.context.catalog.get(&chosen.id)?;
        let stages = chosen.plan.stages.iter().enumerate().filter(|(_, stage)| !stage.loosens());
        let tasks = stages.flat_map(|(index, stage)| tasks_of(fix, index, stage));
        let has_begun = |at| self.journal.with(|history| history.progress(at).steps_begun > 0);
        let changes = |task: &Task| !task.steps.iter().all(Step::only_reads);
        let begun = tasks
            .filter(|(at, task)| has_begun(*at) && changes(task))
            .map(|(_, task)| task.subject.clone());
        let mut open: BTreeSet<_> = begun.collect();
        // Half of the work on something else, such as a master, may already hide every finding.
        if !open.is_subset(&chosen.plan.subjects) {
            return Ok(BTreeSet::new());
        }
        open.extend(entry.detect_for_proof(facts).0.into_iter().map(|finding| finding.subject));
        chosen.plan.subjects.retain(|subject| !open.contains(subject));
        Ok(if prove(&chosen, entry, facts).is_ok() {
            chosen.plan.subjects
        } else {
            BTreeSet::new()
        })
    }

    /// Records each temporary change that someone else has restored, in its file and in the service.
    fn note_restored(&mut self) -> Result<()> {
        self.needs = [Need::MasterConfigs, Need::Services].into();
        let facts = self.reopen(false)?;
        let tasks = self
            .journal
            .with(|it| it.loosened_tasks().map(|(at, task)| (at, task.clone())).collect_vec());
        let runner = self.runner(false);
        for (at, task) in tasks {
            let is_back = |(step, change): &(usize, Change)| {
                let reversal =
                    step_of(&task, *step).and_then(|it| runner.forecast().reversal(change, it));
                matches!(reversal, Ok(Reversal::Back))
            };
            let services = facts.host(&task.subject).and_then(|host| host.services.known());
            if runner.progress(at).changes.iter().all(is_back)
                && services.is_some_and(|all| {
                    !all.iter().any(|it| it.component == Component::Api && it.is_outdated())
                })
            {
                self.journal.record(Event::FoundRestored { at })?;
            }
        }
        Ok(())
    }

    fn conclude(mut self, command: impl FnOnce(&mut Self) -> Result<Vec<FixReport>>) -> Summary {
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

pub fn undo(context: Context, journal: Journal, options: &UndoOptions) -> Summary {
    if options.is_dry_run {
        journal.keep_in_memory();
    }
    Run::new(context, journal).conclude(|run| run.undo(options))
}

/// Reads the cluster, so that the journal no longer calls loosened what is not. It changes nothing there.
pub fn note_restored(context: Context, journal: Journal) -> Result<()> {
    Run::new(context, journal).note_restored()
}

pub fn refuse_foreign_api(facts: &Facts) -> Result<()> {
    match facts.source_gap(Source::Api).filter(|_| facts.cluster.is_foreign) {
        Some(gap) => bail!(gap.reason),
        None => Ok(()),
    }
}

pub(super) fn report(fix: &ChosenFix, outcome: Outcome) -> FixReport {
    FixReport {
        subjects: fix.plan.subjects.iter().cloned().collect(),
        risk: fix.plan.risk(),
        ..FixReport::new(&fix.id, outcome, &[])
    }
}
