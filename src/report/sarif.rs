//! SARIF 2.1.0, for the code-scanning views of CI systems.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{ScanReport, json};
use crate::engine::{Accepted, Evidence, Finding, NotChecked, Remediation, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// A colon is among those encoded, so that `host:/path` is not read as a URI scheme.
const ENCODED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn scan(report: &ScanReport) -> String {
    let assessment = report.assessment;
    let entries = report.catalog.entries().iter();
    let rules = entries.map(|entry| rule(&entry.remediation));
    let results = (assessment.findings.iter().map(result))
        .chain(assessment.accepted.iter().map(suppressed_result));
    let notifications = assessment.not_checked.iter().map(notification);
    let scan = json::scan(report);
    let mut run = json!({
        "tool": { "driver": {
            "name": "ocp-fix",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect_vec(),
        } },
        "invocations": [{
            "executionSuccessful": assessment.is_complete(),
            "toolExecutionNotifications": notifications.collect_vec(),
        }],
        "results": results.collect_vec(),
        "properties": { "cluster": scan["cluster"], "sources": scan["sources"] },
    });
    if !report.facts.inputs.is_empty() {
        run["properties"]["inputs"] = json!(report.facts.inputs);
    }
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    format!("{log:#}\n")
}

fn rule(remediation: &Remediation) -> Value {
    let help = format!("`{}` prints the runbook.", remediation.explain_command());
    json!({
        "id": remediation.id,
        "shortDescription": message(&remediation.title),
        "help": { "text": message(&help)["text"], "markdown": remediation.runbook },
        "defaultConfiguration": { "level": level(remediation.severity) },
    })
}

fn result(finding: &Finding) -> Value {
    let statement = format!("{}: {}", finding.subject, finding.summary);
    let text = std::iter::once(statement).chain(finding.cautions()).join(" ");
    let mut location = json!({ "logicalLocations": [{ "name": finding.subject }] });
    location["physicalLocation"] = match finding.evidence.first() {
        Some(evidence) => physical_location(evidence),
        None => physical_location(&Evidence::new(&finding.subject, "")),
    };
    let related = finding.evidence.iter().enumerate().map(|(id, evidence)| {
        json!({ "id": id, "physicalLocation": physical_location(evidence), "message": message(&evidence.text) })
    });
    let mut result = json!({
        "ruleId": finding.id,
        "level": level(finding.severity),
        "message": message(&text),
        "locations": [location],
        "relatedLocations": related.collect_vec(),
        "partialFingerprints": { "subject/v1": format!("{}:{}", finding.id, finding.subject) },
        "suppressions": [],
        "properties": {
            "confidence": finding.confidence,
            "blocks_upgrade": finding.blocks_upgrade,
            "caused_by": finding.caused_by,
            "fix": finding.fix,
        },
    });
    if finding.is_in_baseline {
        result["baselineState"] = json!("unchanged");
    }
    result
}

fn suppressed_result(Accepted { finding, terms }: &Accepted) -> Value {
    let mut result = result(finding);
    result["suppressions"] =
        json!([{ "kind": "external", "status": "accepted", "justification": terms.in_force() }]);
    result
}

fn notification(gap: &NotChecked) -> Value {
    json!({
        "level": if gap.failed { "error" } else { "note" },
        "message": message(&format!("{} was not checked: {}", gap.subject, gap.reason)),
        "properties": { "ids": gap.ids },
    })
}

fn physical_location(evidence: &Evidence) -> Value {
    let scheme = if evidence.source.starts_with('/') { "file://" } else { "" };
    let path = utf8_percent_encode(&evidence.source, ENCODED_IN_PATH);
    let mut location = json!({ "artifactLocation": { "uri": format!("{scheme}{path}") } });
    if let Some(line) = evidence.line.filter(|line| *line > 0) {
        location["region"] = json!({ "startLine": line });
    }
    location
}

/// Even in plain text, SARIF reads brackets as links and braces as placeholders.
fn message(text: &str) -> Value {
    let escaped = text.chars().flat_map(|c| {
        let escape = match c {
            '[' | ']' | '\\' => Some('\\'),
            '{' | '}' => Some(c),
            _ => None,
        };
        escape.into_iter().chain([c])
    });
    json!({ "text": escaped.collect::<String>() })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
