use indexmap::IndexMap;
use itertools::Itertools;

use super::name_list;
use crate::{
    checks::{Confidence, Evidence, Finding, Remediation, Severity},
    plan::Risk,
    program::Program,
    report::{
        count,
        page::{Page, Tone},
    },
};

/// Of the subjects that share a summary, how many have their evidence shown.
const MOST_WITH_EVIDENCE: usize = 3;

/// The findings of one check, with the subjects that share a summary together.
pub fn write_findings(
    page: &mut Page,
    indent: usize,
    remediation: &Remediation,
    findings: &[&Finding],
) {
    let severity = findings
        .iter()
        .map(|finding| finding.severity)
        .max()
        .unwrap_or(remediation.severity);
    let tone = match severity {
        Severity::Critical => Tone::Bad,
        Severity::Warning => Tone::Caution,
        Severity::Info => Tone::Faint,
    };
    page.gap();
    page.spans(
        indent,
        &[
            (tone, severity.name()),
            (Tone::Strong, &format!(" {}: ", remediation.id)),
            (Tone::Plain, &remediation.title),
        ],
    );

    let indent = indent + 2;
    let mut groups: IndexMap<_, Vec<&Finding>> = IndexMap::new();
    for finding in findings {
        groups
            .entry((&finding.summary, finding.confidence, &finding.advice))
            .or_default()
            .push(finding);
    }
    for ((summary, confidence, advice), group) in groups {
        let doubt = if confidence == Confidence::Suspected {
            " (suspected)"
        } else {
            ""
        };
        page.prose(
            indent,
            Tone::Strong,
            &format!(
                "{}{doubt}",
                name_list(group.iter().map(|finding| finding.subject.as_str()))
            ),
        );
        page.prose(indent + 2, Tone::Plain, summary);
        let evidence = group
            .iter()
            .take(MOST_WITH_EVIDENCE)
            .flat_map(|finding| &finding.evidence);
        evidence
            .unique()
            .for_each(|evidence| write_evidence(page, indent + 2, evidence));
        if group.len() > MOST_WITH_EVIDENCE {
            let rest = count(group.len() - MOST_WITH_EVIDENCE, "more subject");
            page.line(
                indent + 2,
                Tone::Faint,
                &format!("-o json has the evidence for {rest}"),
            );
        }
        if let Some(advice) = advice {
            page.prose(indent + 2, Tone::Caution, advice);
        }
    }
    page.prose(indent, Tone::Faint, &footer(&remediation.id, findings));
}

fn write_evidence(page: &mut Page, indent: usize, Evidence { source, line, text }: &Evidence) {
    let number = line.map(|line| line.to_string()).unwrap_or_default();
    let place = if number.is_empty() {
        source.clone()
    } else {
        format!("{source}:{number}")
    };
    page.line(indent, Tone::Faint, &format!("--> {place}"));
    page.spans(
        indent,
        &[
            (Tone::Faint, &format!("{number:>3} | ")),
            (Tone::Plain, text),
        ],
    );
}

fn footer(id: &str, findings: &[&Finding]) -> String {
    let causes = findings
        .iter()
        .flat_map(|finding| &finding.caused_by)
        .map(|cause| &cause.id)
        .unique()
        .join(", ");
    let notes = [
        (!causes.is_empty()).then(|| format!("Follows from {causes}.")),
        findings
            .iter()
            .any(|finding| finding.blocks_upgrade)
            .then(|| "Blocks an upgrade.".to_owned()),
        Some(format!(
            "Fix: {}.",
            findings
                .iter()
                .map(|finding| finding.fix)
                .sorted()
                .dedup()
                .map(Risk::name)
                .join(" or ")
        )),
        Some(format!("Runbook: {Program} explain {id}")),
    ];
    notes.into_iter().flatten().join(" ")
}
