use std::collections::HashSet;

use super::{name_list, write_findings};
use crate::{
    engine::{Answer, Assessment, Finding, Reply},
    model::Facts,
    report::{
        ScanReport, digest,
        page::{Page, Tone},
        upgrade::{QuestionRow, UpgradePlan},
    },
};

/// Of the gaps that stop the same checks.
const MAX_GAPS_ALIKE: usize = 5;
const MAX_IDS: usize = 8;

pub fn scan(report: &ScanReport) -> Page {
    let mut page = Page::default();
    if let Some(line) = report.stuck_update() {
        page.prose(0, Tone::Bad, &line);
        page.gap();
    }
    write_sources(&mut page, report.facts);
    write_tree(&mut page, report, &[], 0);
    write_accepted(&mut page, report.assessment);
    write_not_checked(&mut page, report.assessment);
    page.gap();
    page.line(0, Tone::Strong, &digest::verdict(report.assessment));
    if let Some(plan) = report.upgrade_plan() {
        write_upgrade(&mut page, &plan);
    }
    if let Some(command) = report.next_command() {
        page.line(0, Tone::Plain, &format!("Next: {command}"));
    }
    page
}

fn write_upgrade(page: &mut Page, plan: &UpgradePlan) {
    let tone = match plan.answer {
        Answer::Go => Tone::Strong,
        Answer::NoGo => Tone::Bad,
        Answer::Unknown => Tone::Caution,
    };
    page.line(0, tone, &plan.headline);
    for stage in &plan.stages {
        page.line(2, Tone::Strong, &stage.title);
        for problem in &stage.blockers {
            page.prose(4, Tone::Plain, &format!("{}. {}", problem.number, problem.text));
        }
        for step in &stage.steps {
            page.prose(4, Tone::Faint, &step.text);
            page.line(6, Tone::Plain, &step.command);
        }
    }
    write_questions(page, plan);
    if !plan.doubts.is_empty() {
        page.line(0, Tone::Caution, plan.doubts_heading);
    }
    plan.doubts.iter().for_each(|doubt| page.prose(2, Tone::Plain, doubt));
}

fn write_questions(page: &mut Page, plan: &UpgradePlan) {
    if !plan.questions.is_empty() {
        page.line(0, Tone::Strong, plan.questions_heading);
    }
    for QuestionRow { answer, label, question, details } in &plan.questions {
        let tone = match answer {
            Reply::Passed => Tone::Good,
            Reply::Failed => Tone::Bad,
            Reply::NotRead => Tone::Caution,
        };
        page.spans(2, &[(tone, &format!("{label:<10}")), (Tone::Plain, question)]);
        details.iter().for_each(|detail| page.prose(12, Tone::Faint, detail));
    }
    if !plan.commands.is_empty() {
        page.prose(0, Tone::Caution, plan.commands_heading);
    }
    plan.commands.iter().for_each(|command| page.line(2, Tone::Plain, command));
}

pub fn write_sources(page: &mut Page, facts: &Facts) {
    for row in digest::sources(facts) {
        let tone = if row.failed { Tone::Bad } else { Tone::Plain };
        let label = format!("{:<11}", row.label);
        page.spans(0, &[(Tone::Strong, &label), (tone, &row.text)]);
    }
}

/// Writes the findings whose first cause is in `causes` (if that is empty, those with no cause),
/// each with its own consequences under it.
fn write_tree(page: &mut Page, report: &ScanReport, causes: &[&Finding], indent: usize) {
    let causes: HashSet<_> = causes.iter().map(|cause| cause.reference()).collect();
    for entry in report.catalog.entries() {
        let mut findings = report.assessment.findings_of(entry.id());
        findings
            .retain(|it| it.caused_by.first().map_or(causes.is_empty(), |it| causes.contains(it)));
        if !findings.is_empty() {
            write_findings(page, indent, &entry.remediation, &findings);
            write_tree(page, report, &findings, indent + 4);
        }
    }
}

pub fn write_accepted(page: &mut Page, assessment: &Assessment) {
    let groups = digest::accepted(assessment);
    let unmatched = digest::unmatched(&assessment.unmatched);
    if !groups.is_empty() || !unmatched.is_empty() {
        page.gap();
        page.line(0, Tone::Strong, "Accepted");
    }
    for group in groups {
        let subjects = name_list(group.subjects);
        page.prose(2, Tone::Plain, &format!("{}: {subjects}", group.id));
        page.prose(4, Tone::Faint, group.summary);
        page.prose(4, Tone::Plain, &format!("Accepted because: {}", group.reason));
    }
    unmatched.iter().for_each(|line| page.prose(2, Tone::Caution, line));
}

pub fn write_not_checked(page: &mut Page, assessment: &Assessment) {
    let groups = digest::gaps(assessment);
    if !groups.is_empty() {
        page.gap();
        page.line(0, Tone::Strong, "Not checked");
    }
    for (ids, alike) in digest::grouped(groups, |gap| gap.ids) {
        for gap in alike.iter().take(MAX_GAPS_ALIKE) {
            let tone = if gap.failed { Tone::Bad } else { Tone::Plain };
            page.prose(2, tone, &format!("{}: {}", name_list(gap.subjects.clone()), gap.reason));
        }
        if let more @ 1.. = alike.len().saturating_sub(MAX_GAPS_ALIKE) {
            page.prose(2, Tone::Plain, &format!("and {more} more, which -o json names"));
        }
        let ids = match ids.len() {
            0 => continue,
            1..=MAX_IDS => format!("for {}", ids.join(", ")),
            count => format!("for {count} checks, which -o json names"),
        };
        page.prose(4, Tone::Faint, &ids);
    }
}
