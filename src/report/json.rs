//! Programs depend on these fields: add to them, and never rename or remove one.

use serde_json::{Value, json};

use super::{RunReport, ScanReport, state};
use crate::{formats::mask, journal::History, model::Source};

const SCHEMA: u32 = 1;

pub fn render(mut document: Value) -> String {
    if let Some(fields) = document.as_object_mut() {
        fields.shift_insert(0, "schema".to_owned(), json!(SCHEMA));
    }
    format!("{document:#}\n")
}

pub fn scan(report @ &ScanReport { facts, assessment, .. }: &ScanReport) -> Value {
    let mut upgrade = json!(report.upgrade());
    if let Some(plan) = report.upgrade_plan() {
        upgrade["plan"] = json!(plan.stages);
    }
    let mut sources = json!(facts.sources);
    mask::document(&mut sources);
    json!({
        "inputs": facts.inputs,
        "complete": assessment.is_complete(),
        "stuck_update": report.stuck_update(),
        "cluster": { "release": facts.shown_release(), "upgrade_to": facts.upgrade_to, "ca": facts.authorities().first(), "id": facts.cluster_id() },
        "collected_at": facts.collected_at,
        "sources": sources,
        "checked": assessment.checked,
        "findings": assessment.findings,
        "accepted": assessment.accepted,
        "unmatched_acceptances": assessment.unmatched,
        "not_checked": assessment.not_checked,
        "upgrade": upgrade,
    })
}

/// The scan, with what `diff` needs to compare it with another.
pub fn record(report @ &ScanReport { facts, selection, assessment, .. }: &ScanReport) -> Value {
    let lacks_variables =
        assessment.not_checked.iter().any(|gap| gap.subject == Source::Inventory.name());
    let has_all_variables =
        selection.only.is_empty() && selection.skip.is_empty() && !lacks_variables;
    let mut document = scan(report);
    document["selection"] = json!(selection.narrowing(facts));
    document["state"] = json!(state::of(facts, has_all_variables));
    document
}

pub fn run(report: &RunReport) -> Value {
    let summary = report.summary;
    let mut document = report.scan.as_ref().map_or_else(|| json!({}), scan);
    document["run"] = json!(summary.run);
    document["ok"] = json!(summary.is_success());
    document["dry_run"] = json!(report.is_dry_run);
    document["changed"] = json!(summary.changed);
    document["refusal"] = json!(summary.refusal);
    document["loosened"] = json!(summary.loosened);
    document["loosened_by"] = json!(summary.loosened_by);
    document["can_be_undone"] = json!(summary.can_be_undone);
    document["fixes"] = json!(summary.fixes);
    document
}

pub fn history(history: &History) -> Value {
    let fixes = history.fixes.iter().map(|fix| {
        let chosen = &fix.chosen;
        json!({ "id": chosen.id, "outcome": fix.outcome, "subjects": chosen.plan.subjects, "choices": chosen.choices, "waived": chosen.waived })
    });
    json!({
        "run": history.header.run,
        "started_at": history.header.started_at,
        "owner": history.header.owner.to_string(),
        "ca": history.header.cluster.first(),
        "status": history.status,
        "loosened": history.loosened(),
        "fixes": fixes.collect::<Vec<_>>(),
    })
}
