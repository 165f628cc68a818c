//! Runs the checks, and works out what follows from what and what could not be checked.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt,
};

use itertools::Itertools;
use serde::Serialize;

use super::{
    Acceptance, Accepted, Catalog, Entry, Finding, PlanOptions, Remediation, Selection, Severity,
    acceptance, any_release::AnyRelease, hops, last_lines::Diagnoser, logged::Sightings, masking,
};
use crate::{
    diagnose::UNRECOGNISED,
    model::{Facts, Gap, Source, SourceState},
};

#[derive(Debug, Serialize)]
pub struct NotChecked {
    pub subject: String,
    pub reason: String,
    pub ids: Vec<String>,
    /// False for what was left out on purpose.
    pub failed: bool,
    /// It saves what is missing in a file that `--from` reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl From<Gap> for NotChecked {
    fn from(Gap { subject, reason, failed, command }: Gap) -> Self {
        Self { subject, reason, ids: Vec::new(), failed, command }
    }
}

impl fmt::Display for NotChecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject, self.reason)
    }
}

#[derive(Debug, Default)]
pub struct Assessment {
    /// Causes first.
    pub findings: Vec<Finding>,
    /// These fail nothing, and `apply` leaves them alone.
    pub accepted: Vec<Accepted>,
    /// The acceptances whose finding is gone.
    pub unmatched: Vec<Acceptance>,
    pub not_checked: Vec<NotChecked>,
    /// The selected checks that apply to this release.
    pub checked: Vec<String>,
}

impl Assessment {
    pub fn is_complete(&self) -> bool {
        !self.not_checked.iter().any(|gap| gap.failed)
    }

    pub fn findings_of(&self, id: &str) -> Vec<&Finding> {
        self.findings.iter().filter(|finding| finding.id == id).collect()
    }

    /// What one check should have read and could not.
    pub fn failures_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a NotChecked> {
        self.not_checked
            .iter()
            .filter(move |gap| gap.failed && gap.ids.iter().any(|other| other == id))
    }
}

pub fn assess(catalog: &Catalog, facts: &Facts, selection: &Selection) -> Assessment {
    let limit = selection.limit(facts);
    let is_in_limit = |subject: &str| limit.as_ref().is_none_or(|limit| limit.contains(subject));
    let sightings = Sightings::new(catalog, facts);
    let diagnoser = Diagnoser::new(catalog, facts);
    let any_release = AnyRelease::new(catalog, facts, selection);
    let mut assessment = Assessment::default();
    let mut gaps: BTreeMap<Gap, BTreeSet<&str>> =
        unread_sources(facts).map(|gap| (gap, BTreeSet::new())).collect();
    gaps.extend(facts.logs.iter().filter_map(|log| Some((log.gap()?, [UNRECOGNISED].into()))));

    for entry in catalog.entries().iter().filter(|entry| selection.includes_check(entry.id())) {
        let id = entry.id();
        let applies = entry.applies(facts);
        if applies == Some(false) {
            continue;
        }
        let has_detector = entry.detector(facts).is_some();
        let (mut findings, missing) = match applies {
            Some(_) => entry.detect(facts),
            None => (
                Vec::new(),
                entry.gaps_in_needs(facts).chain(has_detector.then(|| any_release.gap())).collect(),
            ),
        };
        complete_findings(entry, facts, &sightings, &missing, &mut findings);
        any_release.add_to(&mut findings, id);
        for gap in missing.into_iter().filter(|gap| !selection.skips(facts, id, &gap.subject)) {
            gaps.entry(gap).or_default().insert(id);
        }
        findings.retain(|finding| {
            is_in_limit(&finding.subject) && !selection.skips(facts, id, &finding.subject)
        });
        findings.iter_mut().for_each(|finding| diagnoser.add_to(finding));
        hops::assign(entry, facts, &mut findings);
        rate_fixes(entry, facts, &mut findings);
        link_causes(&entry.remediation, &assessment.findings, &mut findings);
        let accepted = acceptance::take_accepted(&mut findings, &selection.accepted, facts);
        assessment.accepted.extend(accepted);
        link_named_causes(&assessment.findings, &mut findings);
        assessment.findings.extend(findings);
        if has_detector || !facts.logs.is_empty() {
            assessment.checked.push(id.to_owned());
        }
    }

    assessment.not_checked = gaps
        .into_iter()
        .filter(|(gap, _)| !facts.is_irrelevant(gap))
        .filter(|(gap, _)| is_in_limit(&gap.subject) || facts.host_called(&gap.subject).is_none())
        .map(|(gap, ids)| NotChecked { ids: ids.into_iter().map_into().collect(), ..gap.into() })
        .collect();
    assessment.unmatched = acceptance::unmatched(selection, &assessment, facts);
    masking::hide_secrets(&mut assessment);
    assessment
}

/// These are listed even if no selected check misses them.
fn unread_sources(facts: &Facts) -> impl Iterator<Item = Gap> {
    let unreachable =
        facts.hosts().iter().filter(|host| matches!(host.state, SourceState::Failed(_)));
    let sources = Source::ALL
        .into_iter()
        .filter(|source| *source != Source::Logs || !facts.logs.is_empty())
        .filter_map(|source| facts.source_gap(source));
    sources.chain(facts.input_gaps()).chain(unreachable.filter_map(|host| host.gap(&host.units)))
}

/// Keeps one finding for each subject, and adds what the logs, the sources and the runbook say.
fn complete_findings(
    entry: &Entry,
    facts: &Facts,
    sightings: &Sightings,
    gaps: &BTreeSet<Gap>,
    findings: &mut Vec<Finding>,
) {
    let remediation = &entry.remediation;
    let mut subjects = HashSet::new();
    findings.retain(|finding| subjects.insert(finding.subject.clone()));
    sightings.add_to(findings, entry, facts, gaps);
    for finding in findings {
        finding.id.clone_from(&remediation.id);
        for evidence in &mut finding.evidence {
            if let Some(origin) = facts.cluster.origins.get(&evidence.source) {
                evidence.text += &format!(" (from {origin})");
            }
        }
        finding.severity = finding.severity.min(remediation.severity);
        finding.blocks_upgrade &= remediation.blocks_upgrade && finding.severity > Severity::Info;
    }
}

fn rate_fixes(entry: &Entry, facts: &Facts, findings: &mut [Finding]) {
    let plan = entry.plan(facts, &findings.iter().collect_vec(), &PlanOptions::default());
    let risks = plan.risks();
    let declined: BTreeMap<_, _> =
        plan.declined.iter().map(|(subject, reason)| (subject, reason)).collect();
    for finding in findings.iter_mut().filter(|finding| !finding.log_only) {
        finding.fix = risks.get(finding.subject.as_str()).copied().unwrap_or_default();
        if let Some(reason) = declined.get(&finding.subject) {
            finding.advice = Some((*reason).clone());
        }
    }
}

fn link_causes(remediation: &Remediation, earlier: &[Finding], findings: &mut [Finding]) {
    let earlier = earlier.iter().filter(|cause| cause.can_explain());
    let anywhere =
        earlier.clone().filter(|cause| remediation.caused_by_any.contains(&cause.id)).collect_vec();
    let by_subject = earlier
        .filter(|cause| remediation.caused_by.contains(&cause.id))
        .into_group_map_by(|cause| &cause.subject);
    for finding in findings {
        let causes = anywhere.iter().chain(by_subject.get(&finding.subject).into_iter().flatten());
        finding.caused_by = causes.map(|cause| cause.reference()).collect();
    }
}

/// A link only ever leads backwards, so there can be no cycle.
fn link_named_causes(earlier: &[Finding], findings: &mut [Finding]) {
    if findings.iter().all(|finding| finding.may_follow.is_empty()) {
        return;
    }
    let mut reported: HashSet<_> =
        earlier.iter().filter(|cause| cause.can_explain()).map(Finding::reference).collect();
    for finding in findings {
        let named = finding.may_follow.iter().filter(|cause| reported.contains(cause));
        finding.caused_by = named.chain(&finding.caused_by).unique().cloned().collect();
        reported.insert(finding.reference());
    }
}
