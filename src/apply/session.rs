//! `apply`: takes the checks in turn, causes first, and plans each from the facts as they are by then.

use std::ops::ControlFlow;

use anyhow::Result;
use itertools::Itertools;

use super::{
    Decision, Prompter, RunEvent, Settings,
    bind::{Bound, bind_live, check_reach, still_holds},
    run::{Context, Run, refuse_foreign_api},
};
use crate::{
    engine::{Assessment, Catalog, Confidence, Entry, Finding, PlanOptions, Selection, assess},
    journal::{ChosenFix, FixReport, Journal, Outcome, Summary},
    model::Facts,
    plan::{Plan, Preview, Risk, Step},
    sources::Site,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Consent {
    DryRun,
    /// Safe fixes, and those that `--only` names.
    Given,
    Ask,
}

pub struct Session<'a> {
    /// `None` for a snapshot, which allows a dry run only.
    pub site: Option<&'a Site>,
    pub catalog: &'a Catalog,
    pub selection: &'a Selection,
    pub options: PlanOptions,
    pub consent: Consent,
    pub settings: &'a Settings,
    pub prompter: &'a dyn Prompter,
}

/// What carries over from one check to the next.
struct Progress<'a> {
    run: Option<Run<'a>>,
    reports: Vec<FixReport>,
    /// The facts after the last fix, once there has been one.
    fresh_facts: Option<Facts>,
}

impl<'a> Session<'a> {
    pub fn apply(&self, facts: &Facts) -> Summary {
        let mut summary = Summary {
            assessment: assess(self.catalog, facts, self.selection),
            ..Summary::default()
        };
        if let Err(refusal) = refuse_foreign_api(facts) {
            summary.refusal = Some(refusal.to_string());
            return summary;
        }
        let mut progress = Progress { run: None, reports: Vec::new(), fresh_facts: None };
        let mut latest: Option<(Facts, Assessment)> = None;
        let (mut is_over, mut offered) = (false, 0);
        if self.consent == Consent::Ask {
            self.prompter.on_event(RunEvent::Overview(&self.overview(&summary.assessment, facts)));
        }
        for (position, entry) in self.catalog.entries().iter().enumerate() {
            let (facts, assessment) = latest
                .as_ref()
                .map_or((facts, &summary.assessment), |(facts, assessment)| (facts, assessment));
            if is_over {
                let findings = assessment.findings_of(entry.id());
                progress.report(
                    FixReport::new(entry.id(), Outcome::Skipped, &findings)
                        .because(["the run ended before it".to_owned()]),
                );
                continue;
            }
            // A fix may clear later findings, so the total is counted again each time.
            let is_offered = |entry: &&Entry| {
                assessment
                    .findings_of(entry.id())
                    .iter()
                    .any(|it| self.outlook(it, facts) == Outcome::Shown)
            };
            if self.consent == Consent::Ask && is_offered(&entry) {
                let total =
                    offered + self.catalog.entries()[position..].iter().filter(is_offered).count();
                offered += 1;
                self.prompter.on_event(RunEvent::Offer { number: offered, total });
            }
            progress.report(self.unreadable_subjects(entry, assessment));
            is_over = self.handle_check(entry, assessment, facts, &mut progress).is_break();
            if let Some(mut fresh) = progress.fresh_facts.take() {
                fresh.add_logs(facts.logs.clone());
                let assessment = assess(self.catalog, &fresh, self.selection);
                latest = Some((fresh, assessment));
            }
        }
        summary.fixes = progress.reports;
        if let Some(run) = progress.run {
            run.close(&mut summary);
        }
        summary
    }

    /// `Shown` for a finding whose fix is to be offered.
    fn outlook(&self, finding: &Finding, facts: &Facts) -> Outcome {
        if finding.fix == Risk::Manual {
            Outcome::Manual
        } else if finding.is_for_later_hop(facts) && !self.selection.names(&finding.id) {
            Outcome::Deferred
        } else {
            Outcome::Shown
        }
    }

    fn overview(&self, assessment: &Assessment, facts: &Facts) -> Vec<FixReport> {
        let of_check = |entry: &Entry| {
            [Outcome::Shown, Outcome::Deferred, Outcome::Manual].map(|outlook| {
                let mut findings = assessment.findings_of(entry.id());
                findings.retain(|finding| self.outlook(finding, facts) == outlook);
                FixReport::new(entry.id(), outlook, &findings)
            })
        };
        self.catalog
            .entries()
            .iter()
            .flat_map(of_check)
            .filter(|it| !it.subjects.is_empty())
            .collect()
    }

    /// A fix named with `--only` is refused for each subject that its check could not read.
    fn unreadable_subjects(&self, entry: &Entry, assessment: &Assessment) -> FixReport {
        let gaps = assessment.failures_of(entry.id()).filter(|gap| {
            self.selection.names(entry.id()) && !self.options.waived.contains(&gap.subject)
        });
        let (subjects, reasons): (_, Vec<_>) = gaps
            .map(|gap| {
                (gap.subject.clone(), format!("{} was not checked: {}", gap.subject, gap.reason))
            })
            .unzip();
        FixReport { subjects, ..FixReport::new(entry.id(), Outcome::Refused, &[]) }.because(reasons)
    }

    fn handle_check(
        &self,
        entry: &Entry,
        assessment: &Assessment,
        facts: &Facts,
        progress: &mut Progress<'a>,
    ) -> ControlFlow<()> {
        let id = entry.id();
        let (later, findings): (Vec<_>, Vec<_>) = (assessment.findings_of(id).into_iter())
            .partition(|finding| self.outlook(finding, facts) == Outcome::Deferred);
        let reasons = later.iter().filter_map(|finding| finding.hop).unique().map(|hop| {
            format!("it belongs to the later upgrade to {hop}; to make it now, add --only {id}")
        });
        progress.report(FixReport::new(id, Outcome::Deferred, &later).because(reasons));
        let findings = &findings;
        if entry.check.is_none() || findings.is_empty() {
            progress.report(manual(id, findings));
            return ControlFlow::Continue(());
        }
        let Some(options) = self.ask_choices(entry, facts, findings) else {
            progress.report(FixReport::new(id, Outcome::Skipped, findings));
            return ControlFlow::Break(());
        };
        let chosen =
            self.select_findings(id, &entry.plan(facts, findings, &options), findings, progress);
        if chosen.is_empty() {
            return ControlFlow::Continue(());
        }

        let mut plan = entry.plan(facts, &chosen, &options);
        check_reach(&mut plan, facts, self.selection.limit(facts).as_ref(), self.settings.batch);
        let context = self.site.map(|site| Context {
            site,
            catalog: self.catalog,
            settings: self.settings,
            prompter: self.prompter,
        });
        let Bound { preview, shown } = match context {
            Some(context) => bind_live(&mut plan, context.places()),
            None => Bound { preview: Preview::from_excerpts(&plan, facts), shown: Vec::new() },
        };
        let risk = plan.risk();
        let report = |outcome, preview| FixReport {
            risk,
            plan: Some(preview),
            ..FixReport::new(id, outcome, &chosen)
        };
        if !plan.obstacles.is_empty() {
            let awaits_cause = chosen.iter().any(|finding| self.awaits_cause(id, finding));
            progress.report(
                report(if awaits_cause { Outcome::Deferred } else { Outcome::Refused }, preview)
                    .because(plan.obstacles.into_iter().unique()),
            );
            return ControlFlow::Continue(());
        }
        let (context, decision) = match (context, self.consent) {
            (Some(context), Consent::Given) => {
                let statements = plan.steps().flat_map(Step::attestations);
                statements
                    .for_each(|statement| self.prompter.on_event(RunEvent::Warning(statement)));
                (context, Decision::Apply)
            }
            (Some(context), Consent::Ask) => {
                (context, self.prompter.decide(&entry.remediation, &chosen, &preview))
            }
            (None, _) | (_, Consent::DryRun) => {
                progress.report(report(Outcome::Shown, preview));
                return ControlFlow::Continue(());
            }
        };
        if matches!(decision, Decision::Skip | Decision::Quit) {
            progress.report(report(Outcome::Skipped, preview));
            return if decision == Decision::Skip {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            };
        }

        if let Err(refusal) = still_holds(entry, &plan, facts, context.site, &options) {
            progress.report(report(Outcome::Refused, preview).because([format!("{refusal:#}")]));
            return ControlFlow::Continue(());
        }

        let (_, gaps) = entry.detect(facts);
        let fix = ChosenFix {
            id: id.to_owned(),
            choices: options.choices,
            waived: options.waived,
            plan,
            unread: gaps.iter().filter(|gap| gap.failed).map(|gap| gap.subject.clone()).collect(),
            gaps_before: Some(gaps),
            shown,
            rule: entry.remediation.file.is_some().then(|| entry.remediation.front_matter.clone()),
        };
        let ended = match progress.carry_out(context, fix, facts, decision == Decision::StepByStep)
        {
            Ok(ended) => FixReport { plan: Some(preview), ..ended },
            Err(refusal) => report(Outcome::Refused, preview).because([format!("{refusal:#}")]),
        };
        let flow = if ended.outcome.is_failure() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        };
        progress.report(ended);
        flow
    }

    /// Whether the finding is deferred until its cause is fixed. A real run with `--only` refuses it.
    fn awaits_cause(&self, id: &str, finding: &Finding) -> bool {
        let is_due = self.selection.names(id) && self.consent != Consent::DryRun;
        !is_due && !finding.caused_by.is_empty()
    }

    /// `None` if the user quits.
    fn ask_choices(
        &self,
        entry: &Entry,
        facts: &Facts,
        findings: &[&Finding],
    ) -> Option<PlanOptions> {
        let mut options = self.options.clone();
        for choice in entry.choices(facts, findings) {
            if self.consent == Consent::Ask
                && choice.matters
                && options.chosen(choice.name).is_none()
            {
                options
                    .choices
                    .insert(choice.name.to_owned(), self.prompter.choose(findings, &choice)?);
            }
        }
        Some(options)
    }

    /// The findings to fix. The others are reported, each with the reason.
    fn select_findings<'f>(
        &self,
        id: &str,
        plan: &Plan,
        findings: &[&'f Finding],
        progress: &mut Progress,
    ) -> Vec<&'f Finding> {
        let risks = plan.risks();
        let is_named = self.selection.names(id);
        let (planned, unplanned): (Vec<&Finding>, Vec<_>) =
            findings.iter().partition(|finding| risks.contains_key(finding.subject.as_str()));
        let is_declined = |finding: &&Finding| {
            is_named && plan.declined.iter().any(|(subject, _)| *subject == finding.subject)
        };
        let (declined, by_hand): (Vec<_>, Vec<_>) = unplanned.into_iter().partition(is_declined);
        let (deferred, refused): (Vec<_>, Vec<_>) =
            declined.into_iter().partition(|finding| self.awaits_cause(id, finding));
        progress.report(FixReport { outcome: Outcome::Deferred, ..manual(id, &deferred) });
        progress.report(FixReport { outcome: Outcome::Refused, ..manual(id, &refused) });
        progress.report(manual(id, &by_hand));
        let attests = plan.steps().any(|step| step.attestations().next().is_some());
        if attests && !is_named && self.consent != Consent::DryRun {
            let reason = format!("it makes a statement in your name; ask for it with --only {id}");
            progress.report(FixReport::new(id, Outcome::Skipped, &planned).because([reason]));
            return Vec::new();
        }
        if self.consent != Consent::Given {
            return planned;
        }

        let (confirmed, suspected): (Vec<_>, Vec<_>) =
            planned.into_iter().partition(|finding| finding.confidence == Confidence::Confirmed);
        let (allowed, risky): (Vec<_>, Vec<_>) = confirmed
            .into_iter()
            .partition(|finding| is_named || risks[finding.subject.as_str()] == Risk::Safe);
        let skipped = |findings: &[&Finding], reason: String| {
            FixReport::new(id, Outcome::Skipped, findings).because([reason])
        };
        progress.report(skipped(
            &suspected,
            "it is only suspected; confirm it, then use --interactive".to_owned(),
        ));
        progress.report(skipped(
            &risky,
            format!("it is not a safe fix; add --only {id} to consent to it"),
        ));
        allowed
    }
}

impl<'a> Progress<'a> {
    fn report(&mut self, report: FixReport) {
        if !report.subjects.is_empty() {
            self.reports.push(report);
        }
    }

    /// An error means that nothing of the fix was begun.
    fn carry_out(
        &mut self,
        context: Context<'a>,
        fix: ChosenFix,
        facts: &Facts,
        step_by_step: bool,
    ) -> Result<FixReport> {
        let Context { site, settings, .. } = context;
        settings.stop.check()?;
        let run = match &mut self.run {
            Some(run) => run,
            none => none.insert(Run::new(
                context,
                Journal::create(
                    &settings.state_dir,
                    // `check_reach` lets only a fix of local files go on without it.
                    facts.identity().unwrap_or_default(),
                    site.sources(),
                    settings.batch,
                )?,
            )),
        };
        let number = run.choose(fix, facts)?;
        let (report, facts) = run.finish(number, step_by_step);
        self.fresh_facts = facts;
        Ok(report)
    }
}

fn manual(id: &str, findings: &[&Finding]) -> FixReport {
    let advice = findings.iter().filter_map(|finding| finding.advice.clone()).unique();
    FixReport { risk: Risk::Manual, ..FixReport::new(id, Outcome::Manual, findings) }
        .because(advice)
}
