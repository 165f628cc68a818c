//! `apply -o markdown`: a runbook for this cluster, to attach to a change request.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{RunReport, ScanReport, digest::Section, template};
use crate::{
    journal::{FixReport, Outcome},
    plan::by_hand::RunbookWriter,
};

pub fn render(report: &RunReport) -> Result<String> {
    let summary = report.summary;
    let scan = report.scan.as_ref();
    let mut content = scan.map_or_else(|| json!({}), ScanReport::digest);
    content["fixes"] = json!(scan.map(|scan| fixes(report, scan)));
    content["is_dry_run"] = json!(report.is_dry_run);
    content["is_snapshot"] = json!(scan.is_some_and(|it| it.facts.sources.snapshot.is_some()));
    content["refusal"] = json!(summary.refusal);
    content["loosened"] = json!(summary.loosened);
    content["record"] = json!(summary.run.as_ref().map(|run| report.commands.on_run("runs", run)));
    template::render("runbook.md", content)
}

fn fixes(report: &RunReport, scan: &ScanReport) -> Vec<Value> {
    let mut author = RunbookWriter::new(scan.facts);
    let describe = |fix: &FixReport| {
        let mut findings = scan.assessment.findings_of(&fix.id);
        findings.retain(|finding| fix.subjects.contains(&finding.subject));
        let entry = scan.catalog.get(&fix.id).ok();
        // After a real run, the files differ from those that the plans were made from.
        let preview = fix.plan.as_ref().filter(|_| report.is_dry_run);
        let preview = preview.filter(|preview| !preview.stages.is_empty());
        json!({
            "report": fix,
            "section": entry.map(|entry| Section::new(&entry.remediation, &findings)),
            "is_hindered": fix.outcome != Outcome::Shown,
            "procedure": preview.map(|preview| author.write(preview)),
        })
    };
    report.summary.fixes.iter().map(describe).collect_vec()
}
