//! JUnit XML: a suite for each check, and a case for each subject that it checked.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{ScanReport, digest, template};
use crate::engine::{Finding, NotChecked, Severity, Verdict};

#[derive(Serialize)]
struct Case<'a> {
    name: &'a str,
    /// The element that holds the result. A plain pass has none.
    outcome: Option<&'static str>,
    kind: &'static str,
    message: String,
    lines: Vec<String>,
}

/// Findings below `failing` pass, and keep their text as output.
pub fn scan(report: &ScanReport, failing: Severity) -> Result<String> {
    let mut suites = Vec::new();
    for entry in report.catalog.entries() {
        let verdicts = report.verdicts(entry).into_iter();
        let cases = verdicts.map(|(subject, verdict)| case(subject, verdict, failing));
        suites.push((entry.id(), cases.collect_vec()));
    }
    // A failed source makes the scan incomplete even if no check needs it.
    let unread = report.assessment.not_checked.iter();
    let unread = unread.filter(|gap| gap.failed && gap.ids.is_empty());
    let cases = unread.map(|gap| case(&gap.subject, Verdict::NotChecked(gap), failing));
    suites.push(("sources", cases.collect()));
    suites.retain(|(_, cases)| !cases.is_empty());

    template::render(
        "scan.xml",
        json!({
            "suites": suites,
            "cases": suites.iter().flat_map(|(_, cases)| cases).collect_vec(),
            "sources": digest::sources(report.facts),
            "timestamp": report.facts.collected_at.strftime("%FT%T").to_string(),
        }),
    )
}

fn case<'a>(name: &'a str, verdict: Verdict, failing: Severity) -> Case<'a> {
    let plain = |outcome, kind, message: &str| Case {
        name,
        outcome,
        kind,
        message: message.to_owned(),
        lines: Vec::new(),
    };
    match verdict {
        Verdict::Failed(finding) => {
            let outcome =
                (finding.severity >= failing && !finding.is_in_baseline).then_some("failure");
            Case {
                lines: details(finding),
                ..plain(outcome, finding.severity.name(), &finding.summary)
            }
        }
        Verdict::Accepted(accepted) => {
            let message = format!("accepted: {}", accepted.terms.in_force());
            plain(Some("skipped"), "", &message)
        }
        Verdict::NotChecked(NotChecked { failed, reason, .. }) => {
            let outcome = if *failed { "error" } else { "skipped" };
            plain(Some(outcome), "not-checked", &format!("not checked: {reason}"))
        }
        Verdict::LeftOut(reason) => plain(Some("skipped"), "", reason),
        Verdict::Passed => plain(None, "", ""),
    }
}

fn details(finding: &Finding) -> Vec<String> {
    let evidence = finding.evidence.iter();
    std::iter::once(finding.summary.clone())
        .chain(evidence.map(|it| format!("{}: {}", it.place(), it.text)))
        .chain(finding.cautions())
        .collect()
}
