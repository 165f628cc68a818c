use itertools::Itertools;

use super::name_list;
use crate::{
    engine::{Evidence, Finding, Remediation, Severity},
    report::{
        count,
        digest::Section,
        page::{Page, Tone},
    },
};

/// Of the subjects that share a summary, how many have their evidence shown.
const MAX_WITH_EVIDENCE: usize = 3;

/// The findings of one check, with the subjects that share a summary together.
pub fn write_findings(
    page: &mut Page,
    indent: usize,
    remediation: &Remediation,
    findings: &[&Finding],
) {
    let Section { severity, groups, notes, explain, .. } = Section::new(remediation, findings);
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
    for group in groups {
        let suffix = if group.suspected { " (suspected)" } else { "" };
        let subjects = name_list(group.subjects.iter().copied());
        page.prose(indent, Tone::Strong, &format!("{subjects}{suffix}"));
        page.prose(indent + 2, Tone::Plain, group.summary);
        let evidence = group.evidence.iter().take(MAX_WITH_EVIDENCE);
        let mut previous = None;
        let evidence = evidence.copied().flatten().filter(|it| !(it.is_detail && group.has_cause));
        for evidence in evidence.unique() {
            write_evidence(page, indent + 2, evidence, previous.replace(evidence.place()));
        }
        if group.subjects.len() > MAX_WITH_EVIDENCE && previous.is_some() {
            let rest = count(group.subjects.len() - MAX_WITH_EVIDENCE, "more subject");
            page.line(indent + 2, Tone::Faint, &format!("-o json has the evidence for {rest}"));
        }
        for caution in &group.cautions {
            page.prose(indent + 2, Tone::Caution, caution);
        }
    }
    page.prose(indent, Tone::Faint, &format!("{notes} Runbook: {explain}"));
}

fn write_evidence(
    page: &mut Page,
    indent: usize,
    evidence: &Evidence,
    previous_place: Option<String>,
) {
    let number = evidence.line.map(|line| line.to_string()).unwrap_or_default();
    if previous_place != Some(evidence.place()) {
        page.line(indent, Tone::Faint, &format!("--> {}", evidence.place()));
    }
    page.spans(indent, &[(Tone::Faint, &format!("{number:>3} | ")), (Tone::Plain, &evidence.text)]);
}
