use indexmap::IndexMap;
use itertools::Itertools;

use super::{name_list, write_findings};
use crate::{
    checks::{Assessment, Finding, Severity},
    facts::{Facts, Source, SourceState},
    plan::Risk,
    program::Program,
    report::{
        ScanReport, count,
        page::{Page, Tone},
    },
};

pub fn scan(report: &ScanReport) -> Page {
    let mut page = Page::default();
    write_sources(&mut page, report.facts);
    write_tree(&mut page, report, None, 0);
    write_not_checked(&mut page, report.assessment);
    page.gap();
    page.line(0, Tone::Strong, &verdict(report.assessment));
    if let Some(command) = next_command(report) {
        page.line(0, Tone::Plain, &format!("Next: {command}"));
    }
    page
}

pub fn write_sources(page: &mut Page, facts: &Facts) {
    let mut row = |label: &str, tone, text: &str| {
        page.spans(0, &[(Tone::Strong, &format!("{label:<11}")), (tone, text)])
    };
    let cluster = [
        Some(facts.release().map_or_else(
            || "release unknown".to_owned(),
            |release| format!("OpenShift {release}"),
        )),
        facts
            .upgrade_to
            .map(|target| format!("to be upgraded to {target}")),
        facts.identity().first().map(|ca| format!("CA {ca}")),
    ];
    row(
        "Cluster",
        Tone::Plain,
        &cluster.into_iter().flatten().join(", "),
    );
    if let Some(snapshot) = &facts.sources.snapshot {
        row(
            "Snapshot",
            Tone::Plain,
            &format!("{snapshot}, {}", facts.collected_at.strftime("%F %R UTC")),
        );
    }
    for source in Source::ALL {
        match facts.sources.of(source) {
            SourceState::Read(what) => row(source.label(), Tone::Plain, what),
            SourceState::Failed(_) => row(source.label(), Tone::Bad, "could not be read"),
            SourceState::LeftOut(_) => {}
        }
    }
}

/// The findings that follow first from `cause`, each with its own consequences under it.
fn write_tree(page: &mut Page, report: &ScanReport, cause: Option<&str>, indent: usize) {
    for entry in report.catalog.entries() {
        let mut findings = report.assessment.findings_of(entry.id());
        findings
            .retain(|finding| finding.caused_by.first().map(|cause| cause.id.as_str()) == cause);
        if findings.is_empty() {
            continue;
        }
        write_findings(page, indent, &entry.remediation, &findings);
        // A check can stand at several depths. Its consequences go under the place of its first finding.
        if report
            .assessment
            .findings_of(entry.id())
            .first()
            .is_some_and(|first| std::ptr::eq(*first, findings[0]))
        {
            write_tree(page, report, Some(entry.id()), indent + 4);
        }
    }
}

pub fn write_not_checked(page: &mut Page, assessment: &Assessment) {
    let mut groups: IndexMap<_, Vec<&str>> = IndexMap::new();
    for gap in assessment
        .not_checked
        .iter()
        .filter(|gap| gap.failed || !gap.ids.is_empty())
        .sorted_by_key(|gap| !gap.failed)
    {
        groups
            .entry((gap.failed, &gap.reason, &gap.ids))
            .or_default()
            .push(&gap.subject);
    }
    if !groups.is_empty() {
        page.gap();
        page.line(0, Tone::Strong, "Not checked");
    }
    for ((failed, reason, ids), subjects) in groups {
        page.prose(
            2,
            if failed { Tone::Bad } else { Tone::Plain },
            &format!("{}: {reason}", name_list(subjects)),
        );
        if !ids.is_empty() {
            page.prose(4, Tone::Faint, &format!("for {}", ids.join(", ")));
        }
    }
}

fn verdict(assessment: &Assessment) -> String {
    let findings = &assessment.findings;
    let severities = [Severity::Critical, Severity::Warning, Severity::Info];
    let counts = severities.map(|severity| {
        (
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count(),
            severity,
        )
    });
    let counts = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, severity)| format!("{number} {}", severity.name()))
        .join(", ");
    let found = if findings.is_empty() {
        "No findings".to_owned()
    } else {
        format!("{} ({counts})", count(findings.len(), "finding"))
    };
    format!(
        "{found}{}.",
        if assessment.is_complete() {
            ""
        } else {
            ", but the scan is not complete"
        }
    )
}

fn next_command(
    &ScanReport {
        facts,
        assessment,
        commands,
        ..
    }: &ScanReport,
) -> Option<String> {
    let is_fixable = |finding: &Finding| finding.fix != Risk::Manual;
    match assessment.findings.first() {
        Some(first) if !assessment.findings.iter().any(is_fixable) => {
            Some(format!("{Program} explain {}", first.id))
        }
        Some(_) if facts.sources.snapshot.is_some() => Some(commands.on_sources("apply --dry-run")),
        Some(_) => Some(commands.on_sources("apply --interactive")),
        None if assessment.is_complete() || facts.sources.snapshot.is_some() => None,
        None => Some(format!(
            "deal with what was not checked, then {}",
            commands.on_sources("scan")
        )),
    }
}
