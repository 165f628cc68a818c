//! What a report for a ticket says about each check, since its reader cannot run `ocp-fix explain`.

use serde::Serialize;

use crate::{
    engine::{Confidence, Entry, Finding, PlanOptions},
    model::Facts,
    plan::{Preview, Risk},
};

#[derive(Serialize)]
pub struct Guide<'a> {
    pub cause: Option<Prose<'a>>,
    /// Only if a finding is suspected.
    pub confirm: Option<Prose<'a>>,
    /// Only if ocp-fix cannot fix every finding.
    pub by_hand: Option<Prose<'a>>,
    pub undo: Option<Prose<'a>>,
}

/// A part of a runbook.
#[derive(Serialize)]
pub struct Prose<'a> {
    pub text: &'a str,
    /// A team's own text is shown as it is, so that it cannot bring markup into a report.
    pub is_markdown: bool,
}

/// The plan with the default choices, and on excerpts: a scan does not bind plans to the live files.
#[derive(Serialize)]
pub struct Proposal {
    pub preview: Preview,
    pub obstacles: Vec<String>,
    pub risk_meaning: &'static str,
    /// Whether `undo` restores anything.
    pub can_be_undone: bool,
    pub undo_breaks: String,
}

impl<'a> Guide<'a> {
    pub fn new(entry: &'a Entry, findings: &[&Finding]) -> Self {
        let remediation = &entry.remediation;
        let prose = |text| Prose { text, is_markdown: remediation.file.is_none() };
        let section = |heading| remediation.section(heading).map(prose);
        // A team's runbook may have any headings.
        if remediation.file.is_some() {
            let whole = Some(remediation.runbook.trim()).filter(|text| !text.is_empty()).map(prose);
            return Self { cause: None, confirm: None, by_hand: whole, undo: None };
        }
        let is_suspected = findings.iter().any(|it| it.confidence == Confidence::Suspected);
        Self {
            cause: section("Cause"),
            confirm: section("Confirm by hand").filter(|_| is_suspected),
            by_hand: section("Fix by hand")
                .filter(|_| findings.iter().any(|it| it.fix == Risk::Manual)),
            undo: section("Undo"),
        }
    }
}

impl Proposal {
    pub fn new(entry: &Entry, facts: &Facts, findings: &[&Finding]) -> Self {
        let plan = entry.plan(facts, findings, &PlanOptions::default());
        let can_be_undone = plan.steps().any(|step| step.reverse().is_some());
        Self {
            preview: Preview::from_excerpts(&plan, facts),
            risk_meaning: plan.risk().meaning(),
            can_be_undone,
            obstacles: plan.obstacles,
            undo_breaks: plan.undo_breaks,
        }
    }
}
