use super::{
    name_list,
    scan::{write_accepted, write_not_checked, write_sources},
    write_findings, write_plan,
};
use crate::{
    formats::program::Program,
    journal::{FixReport, Outcome},
    report::{
        RunReport, ScanReport,
        page::{Page, Tone},
    },
};

pub fn run(report: &RunReport) -> Page {
    let summary = report.summary;
    let mut page = Page::default();
    if let Some(scan) = &report.scan {
        if report.is_dry_run {
            write_sources(&mut page, scan.facts);
            write_proposals(&mut page, scan, &summary.fixes);
        }
        write_accepted(&mut page, scan.assessment);
        write_not_checked(&mut page, scan.assessment);
    }
    page.gap();
    summary.fixes.iter().for_each(|fix| write_outcome(&mut page, report, fix));
    match &summary.refusal {
        Some(refusal) => page.prose(0, Tone::Bad, &format!("Refused: {refusal}")),
        None if summary.fixes.is_empty() => page.line(0, Tone::Plain, "Nothing to do."),
        None => {}
    }
    if !summary.loosened.is_empty() {
        let who =
            summary.loosened_by.as_ref().map(|run| format!("run {run}, whose lock was broken,"));
        let (hosts, who) = (summary.loosened.join(", "), who.as_deref().unwrap_or("this run"));
        page.gap();
        let text = format!("STILL LOOSENED: {hosts}. What {who} turned off there is still off.");
        page.prose(0, Tone::Bad, &text);
    }
    page.gap();
    write_next(&mut page, report);
    page
}

/// The fixes that an interactive run will offer, and then the findings that it leaves.
pub fn write_overview(page: &mut Page, fixes: &[FixReport]) {
    let offered = fixes.iter().filter(|fix| fix.outcome == Outcome::Shown).count();
    let groups = [
        (Outcome::Shown, format!("Fixes to offer: {offered}. Nothing changes until you agree.")),
        (Outcome::Deferred, "Left for a later upgrade:".to_owned()),
        (Outcome::Manual, "To fix by hand:".to_owned()),
    ];
    for (outcome, title) in groups {
        for (number, fix) in (1..).zip(fixes.iter().filter(|fix| fix.outcome == outcome)) {
            if number == 1 {
                page.spans(0, &[]);
                page.line(0, Tone::Strong, &title);
            }
            let mark =
                if outcome == Outcome::Shown { format!("{number}.") } else { "-".to_owned() };
            let subjects = name_list(fix.subjects.iter().map(String::as_str));
            page.prose(
                2,
                Tone::Plain,
                &format!("{mark} {} ({}): {subjects}", fix.id, fix.risk.name()),
            );
        }
    }
}

fn write_proposals(page: &mut Page, scan: &ScanReport, fixes: &[FixReport]) {
    for entry in scan.catalog.entries() {
        let findings = scan.assessment.findings_of(entry.id());
        if !findings.is_empty() {
            write_findings(page, 0, &entry.remediation, &findings);
        }
        let plans =
            fixes.iter().filter(|fix| fix.id == entry.id()).filter_map(|fix| fix.plan.as_ref());
        plans.filter(|plan| !plan.stages.is_empty()).for_each(|plan| write_plan(page, plan));
    }
}

fn write_outcome(page: &mut Page, report: &RunReport, fix: &FixReport) {
    let tone = match fix.outcome {
        Outcome::Fixed | Outcome::Undone => Tone::Good,
        outcome if outcome.is_failure() => Tone::Bad,
        Outcome::Shown => Tone::Plain,
        _ => Tone::Caution,
    };
    let subjects = name_list(fix.subjects.iter().map(String::as_str));
    page.spans(
        0,
        &[
            (tone, &format!("{:<10} ", fix.outcome.name())),
            (Tone::Strong, &fix.id),
            (Tone::Plain, &format!(": {subjects}")),
        ],
    );
    fix.reasons.iter().for_each(|reason| page.prose(11, Tone::Plain, reason));
    if matches!(fix.outcome, Outcome::Manual | Outcome::Refused) {
        page.line(11, Tone::Faint, &format!("By hand: {}", report.by_hand(fix)));
    }
}

fn write_next(page: &mut Page, report: &RunReport) {
    let RunReport { summary, commands, .. } = report;
    let has =
        |outcomes: &[Outcome]| summary.fixes.iter().any(|fix| outcomes.contains(&fix.outcome));
    let mut suggest = |label: &str, command: String| {
        page.spans(0, &[(Tone::Strong, label), (Tone::Plain, &command)])
    };
    if let Some(command) = summary.fixes.iter().rev().find_map(|it| it.kubeconfig_command.clone()) {
        suggest(
            "If your kubeconfig is a copy of the masters', refresh it. The old one is kept:",
            String::new(),
        );
        suggest("", format!("  {command}"));
    }
    if let Some(run) = &summary.loosened_by {
        suggest("To restore that, where that run was started: ", commands.on_run("resume", run));
    }
    if let (Some(run), true) = (&summary.run, report.is_dry_run) {
        suggest("Nothing was changed. To undo: ", commands.on_run("undo", run));
    } else if let Some(run) = &summary.run {
        let has_loosened = !summary.loosened.is_empty() && summary.loosened_by.is_none();
        if has(&[Outcome::Failed, Outcome::Unfinished]) || has_loosened {
            suggest("To go on: ", commands.on_run(report.continues_with, run));
        }
        if summary.changed && summary.can_be_undone && report.continues_with != "undo" {
            suggest("To take it back: ", commands.on_run("undo", run));
        }
    } else if report.is_dry_run {
        let is_live = report.scan.as_ref().is_some_and(|scan| scan.facts.is_live());
        let next = if is_live {
            commands.on_sources(commands.request.as_deref().unwrap_or("apply --interactive"))
        } else {
            format!("{Program} apply --interactive, on the live cluster")
        };
        suggest(
            "Nothing was changed.",
            if has(&[Outcome::Shown]) { format!(" Next: {next}") } else { String::new() },
        );
    }
}
