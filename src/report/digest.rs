//! A scan as people read it, whatever the format: sources, grouped findings, gaps and the verdict.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{
    ScanReport, count,
    guide::{Guide, Proposal},
    inputs,
};
use crate::{
    engine::{Acceptance, Assessment, Confidence, Entry, Evidence, Finding, Remediation, Severity},
    model::{Facts, Source, SourceState, release_list},
    plan::Risk,
};

#[derive(Serialize)]
pub struct SourceRow {
    pub label: &'static str,
    pub text: String,
    pub failed: bool,
}

pub fn sources(facts: &Facts) -> Vec<SourceRow> {
    let row = |label, text: &str| SourceRow { label, text: text.to_owned(), failed: false };
    let cluster = [
        Some(
            facts
                .shown_release()
                .map_or_else(|| unknown_release(facts), |release| format!("OpenShift {release}")),
        ),
        facts.upgrade_to.map(|target| format!("to be upgraded to {target}")),
        facts.authorities().first().map(|ca| format!("CA {ca}")),
        facts.cluster_id().map(|id| format!("id {id}")),
    ];
    let mut rows = vec![row("Cluster", &cluster.into_iter().flatten().join(", "))];
    if let Some(snapshot) = &facts.sources.snapshot {
        let time = facts.collected_at.strftime("%F %R UTC");
        rows.push(row("Snapshot", &format!("{snapshot}, {time}")));
    }
    for source in Source::ALL {
        match facts.sources.of(source) {
            SourceState::Read(what) => rows.push(row(source.label(), what)),
            SourceState::Failed(_) => {
                rows.push(SourceRow { failed: true, ..row(source.label(), "could not be read") })
            }
            SourceState::LeftOut(_) => {}
        }
    }
    rows.extend(facts.sources.config.iter().map(|path| row("Config", path)));
    if !facts.inputs.is_empty() {
        rows.iter_mut().for_each(|row| inputs::shorten(&mut row.text));
        rows.splice(..0, inputs::rows(&facts.inputs));
    }
    rows
}

fn unknown_release(facts: &Facts) -> String {
    match facts.possible_releases() {
        Some(it) => format!("release unknown, possibly {}", release_list(&it.releases)),
        None => "release unknown".to_owned(),
    }
}

/// The findings of one check.
#[derive(Serialize)]
pub struct Section<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub severity: Severity,
    pub groups: Vec<Group<'a>>,
    /// What causes it, whether it blocks an upgrade, and how it is fixed.
    pub notes: String,
    /// The command that prints its runbook.
    pub explain: String,
}

/// Findings that differ only in their subject and evidence.
#[derive(Serialize)]
pub struct Group<'a> {
    pub summary: &'a str,
    pub suspected: bool,
    pub cautions: Vec<String>,
    pub subjects: Vec<&'a str>,
    /// For each subject in turn.
    pub evidence: Vec<&'a [Evidence]>,
    #[serde(skip)]
    pub has_cause: bool,
}

impl<'a> Section<'a> {
    pub fn new(remediation: &'a Remediation, findings: &[&'a Finding]) -> Self {
        let groups =
            grouped(findings.iter().copied(), |it| (&it.summary, it.confidence, it.cautions()));
        let groups = groups.map(|((summary, confidence, cautions), group)| Group {
            summary,
            suspected: confidence == Confidence::Suspected,
            cautions,
            subjects: group.iter().map(|it| it.subject.as_str()).collect(),
            has_cause: group.iter().all(|it| !it.caused_by.is_empty()),
            evidence: group.iter().map(|it| it.evidence.as_slice()).collect(),
        });
        let severities = findings.iter().map(|finding| finding.severity);
        Self {
            id: &remediation.id,
            title: &remediation.title,
            severity: severities.max().unwrap_or(remediation.severity),
            groups: groups.collect(),
            notes: notes(findings),
            explain: remediation.explain_command(),
        }
    }
}

fn notes(findings: &[&Finding]) -> String {
    let causes = findings.iter().flat_map(|finding| {
        let causes = finding.caused_by.iter();
        causes.map(|cause| if cause.id == finding.id { &cause.subject } else { &cause.id })
    });
    let causes = causes.unique().join(", ");
    let risks = findings.iter().map(|finding| finding.fix).sorted().dedup();
    let notes = [
        (!causes.is_empty()).then(|| format!("Follows from {causes}.")),
        findings.iter().filter(|it| it.blocks_upgrade).map(|it| it.hop).min().map(
            |hop| match hop {
                Some(hop) => format!("Blocks the upgrade to {hop}."),
                None => "Blocks an upgrade.".to_owned(),
            },
        ),
        Some(format!("Fix: {}.", risks.map(Risk::name).join(" or "))),
    ];
    notes.into_iter().flatten().join(" ")
}

#[derive(Serialize)]
pub struct AcceptedGroup<'a> {
    pub id: &'a str,
    pub subjects: Vec<&'a str>,
    pub summary: &'a str,
    pub reason: String,
}

pub fn accepted(assessment: &Assessment) -> Vec<AcceptedGroup<'_>> {
    grouped(&assessment.accepted, |it| (&it.finding.id, &it.finding.summary, &it.terms))
        .map(|((id, summary, terms), group)| AcceptedGroup {
            id,
            subjects: group.iter().map(|it| it.finding.subject.as_str()).collect(),
            summary,
            reason: terms.in_force(),
        })
        .collect()
}

pub fn unmatched<'a>(all: impl IntoIterator<Item = &'a Acceptance>) -> Vec<String> {
    let line = |Acceptance { id, subject, .. }: &Acceptance| {
        format!(
            "{id} is accepted for {subject}, and this scan did not find it. Remove it from the config, unless it takes a log or another --upgrade-to to find it."
        )
    };
    all.into_iter().map(line).collect()
}

#[derive(Serialize)]
pub struct GapGroup<'a> {
    pub subjects: Vec<&'a str>,
    pub reason: &'a str,
    pub ids: &'a [String],
    pub failed: bool,
}

/// Failures first. A source that was left out is listed only if a check needs it.
pub fn gaps(assessment: &Assessment) -> Vec<GapGroup<'_>> {
    let gaps = assessment.not_checked.iter();
    let gaps = gaps.filter(|gap| gap.failed || !gap.ids.is_empty());
    grouped(gaps.sorted_by_key(|gap| !gap.failed), |gap| (gap.failed, &gap.reason, &gap.ids))
        .map(|((failed, reason, ids), group)| GapGroup {
            subjects: group.iter().map(|gap| gap.subject.as_str()).unique().collect(),
            reason,
            ids,
            failed,
        })
        .collect()
}

/// In the order in which the keys first appear.
pub fn grouped<T, K: std::hash::Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = (K, Vec<T>)> {
    let mut groups: IndexMap<K, Vec<T>> = IndexMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_iter()
}

pub fn verdict(assessment: &Assessment) -> String {
    let findings = &assessment.findings;
    let severities = findings.iter().map(|finding| finding.severity);
    let counts = (severities.sorted().rev().dedup_with_count())
        .map(|(number, severity)| format!("{number} {}", severity.name()))
        .join(", ");
    let found = match findings.len() {
        0 => "No findings".to_owned(),
        number => format!("{} ({counts})", count(number, "finding")),
    };
    let accepted = match assessment.accepted.len() {
        0 => String::new(),
        number => format!(" besides {number} accepted"),
    };
    let known = match findings.iter().filter(|finding| finding.is_in_baseline).count() {
        0 => String::new(),
        number => format!(", {number} of them in the baseline"),
    };
    let suffix = if assessment.is_complete() { "" } else { ", but the scan is not complete" };
    format!("{found}{known}{accepted}{suffix}.")
}

impl ScanReport<'_> {
    /// Causes first.
    pub fn sections(&self) -> Vec<Section<'_>> {
        self.with_findings().map(|(entry, all)| Section::new(&entry.remediation, &all)).collect()
    }

    /// By the id of each check that has findings.
    pub fn proposals(&self) -> IndexMap<&str, Proposal> {
        self.with_findings()
            .map(|(entry, all)| (entry.id(), Proposal::new(entry, self.facts, &all)))
            .collect()
    }

    fn with_findings(&self) -> impl Iterator<Item = (&Entry, Vec<&Finding>)> {
        let all =
            self.catalog.entries().iter().map(|it| (it, self.assessment.findings_of(it.id())));
        all.filter(|(_, findings)| !findings.is_empty())
    }

    /// One line for an update that is stuck: how far it got, what it waits for, and the root cause.
    pub fn stuck_update(&self) -> Option<String> {
        let findings = &self.assessment.findings;
        let stuck = findings.iter().rfind(|finding| finding.progress.is_some())?;
        let cause_of = |finding: &&Finding| {
            let cause = finding.caused_by.first()?;
            findings.iter().find(|it| it.reference() == *cause)
        };
        let cause = match std::iter::successors(Some(stuck), cause_of).skip(1).last() {
            Some(Finding { subject, summary, id, .. }) => {
                format!("Root cause: {subject}: {summary} ({id})")
            }
            None => "No check has found the cause".to_owned(),
        };
        let is = if stuck.confidence == Confidence::Confirmed { "is" } else { "may be" };
        Some(format!("The update {is} stuck: {}. {cause}.", stuck.progress.as_ref()?))
    }

    pub fn next_command(&self) -> Option<String> {
        let (findings, commands) = (&self.assessment.findings, self.commands);
        let is_snapshot = !self.facts.is_live();
        let is_left = |it: &Finding| it.fix == Risk::Manual || it.is_for_later_hop(self.facts);
        match findings.iter().min_by_key(|it| it.is_for_later_hop(self.facts)) {
            Some(first) if findings.iter().all(is_left) => {
                Some(self.catalog.get(&first.id).ok()?.remediation.explain_command())
            }
            Some(_) if is_snapshot => Some(commands.on_sources("apply --dry-run")),
            Some(_) => Some(commands.on_sources("apply --interactive")),
            None if self.assessment.is_complete() || is_snapshot => None,
            None => Some(format!(
                "deal with what was not checked, then {}",
                commands.on_sources("scan")
            )),
        }
    }

    /// The values that the Markdown and HTML templates share.
    pub fn digest(&self) -> serde_json::Value {
        let guides = self.with_findings().map(|(entry, all)| (entry.id(), Guide::new(entry, &all)));
        serde_json::json!({
            "verdict": verdict(self.assessment),
            "stuck_update": self.stuck_update(),
            "upgrade": self.upgrade_plan(),
            "collected_at": self.facts.collected_at.strftime("%F %R UTC").to_string(),
            "sources": sources(self.facts),
            "sections": self.sections(),
            "guides": guides.collect::<IndexMap<_, _>>(),
            "accepted": accepted(self.assessment),
            "unmatched": unmatched(&self.assessment.unmatched),
            "gaps": gaps(self.assessment),
            "next": self.next_command(),
        })
    }
}
