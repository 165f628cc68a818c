//! `apply -o markdown`: a runbook for this cluster, to attach to a change request.

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{RunReport, ScanReport, digest::Section, guide::Guide, template};
use crate::{
    journal::{FixReport, Outcome},
    plan::by_hand::RunbookWriter,
};

pub fn render(report: &RunReport) -> Result<String> {
    let summary = report.summary;
    let scan = report.scan.as_ref();
    let mut content = scan.map_or_else(|| json!({}), ScanReport::digest);
    content["fixes"] = json!(null);
    if let Some(scan) = scan {
        let mut writer = RunbookWriter::new(scan.facts);
        content["fixes"] = json!(fixes(report, scan, &mut writer));
        content["set_up"] = json!(writer.set_up());
    }
    content["is_dry_run"] = json!(report.is_dry_run);
    content["is_snapshot"] = json!(scan.is_some_and(|it| !it.facts.is_live()));
    content["refusal"] = json!(summary.refusal);
    content["loosened"] = json!(summary.loosened);
    content["record"] = json!(summary.run.as_ref().map(|run| report.commands.on_run("runs", run)));
    template::render("runbook.md", content)
}

fn fixes(report: &RunReport, scan: &ScanReport, writer: &mut RunbookWriter) -> Vec<Value> {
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
            "guide": entry.map(|entry| Guide::new(entry, &findings)),
            "risk_meaning": fix.risk.meaning(),
            "is_hindered": fix.outcome != Outcome::Shown,
            "procedure": preview.map(|preview| writer.write(preview)),
        })
    };
    report.summary.fixes.iter().map(describe).collect_vec()
}
