//! Judges an inventory whose release is not known, by the rules of each release that it could be.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Catalog, Entry, Finding, Selection, Severity, acceptance};
use crate::model::{Facts, Gap, PossibleReleases, Release, Releases, release_list};

/// One subject of one check, as each release that has a finding for it sees it. The oldest first.
type ByRelease = Vec<(Release, Finding)>;

#[derive(Default)]
pub struct AnyRelease {
    possible: Option<PossibleReleases>,
    findings: Vec<Finding>,
}

impl AnyRelease {
    /// It runs no check if the release is known.
    pub fn new(catalog: &Catalog, facts: &Facts, selection: &Selection) -> Self {
        let Some(possible) = facts.possible_releases() else { return Self::default() };
        let releases = &possible.releases;
        let entries = catalog.entries().iter().filter(|it| selection.includes_check(it.id()));
        let (on_all, on_some): (Vec<_>, Vec<_>) = entries
            .flat_map(|entry| detect(entry, facts, releases))
            .partition(|found| found.len() == releases.len());

        // An inventory that is right for one release may well be for that release.
        let faults = on_some.iter().flatten().filter(|(_, it)| is_a_fault(it, facts, selection));
        let suits_none = faults.map(|(release, _)| release).unique().count() == releases.len();
        let most = if suits_none { Severity::Warning } else { Severity::Info };
        let findings = (on_all.iter().filter_map(mildest))
            .chain(on_some.iter().filter_map(|found| dependent(found, most)))
            .collect();
        Self { possible: Some(possible), findings }
    }

    /// Adds what this check finds only when a release is assumed.
    pub fn add_to(&self, findings: &mut Vec<Finding>, id: &str) {
        let own = self.findings.iter().filter(|it| it.id == id).collect_vec();
        if !own.is_empty() {
            let known = findings.iter().map(|it| it.subject.clone()).counts();
            findings.extend(own.into_iter().filter(|it| !known.contains_key(&it.subject)).cloned());
        }
    }

    /// For the checks that need the release.
    pub fn gap(&self) -> Gap {
        let reason = match &self.possible {
            None => "nothing reveals the OpenShift release; state it with --release".to_owned(),
            Some(PossibleReleases { releases, signs }) => {
                let because = match signs.join(" and ") {
                    signs if signs.is_empty() => signs,
                    signs => format!(", because it {signs}"),
                };
                format!(
                    "nothing names the OpenShift release; the inventory was judged by the rules \
                     of {}{because}; state the release with --release",
                    release_list(releases)
                )
            }
        };
        Gap::left_out("release", reason)
    }
}

/// Only for a check that reads the inventory's variables.
fn detect(entry: &Entry, facts: &Facts, releases: &[Release]) -> Vec<ByRelease> {
    let remediation = &entry.remediation;
    let reads_variables = entry.needs(facts).iter().any(|need| need.variable().is_some());
    let Some(check) = entry.check.filter(|_| reads_variables && remediation.releases.is_some())
    else {
        return Vec::new();
    };
    let mut by_subject: IndexMap<String, ByRelease> = IndexMap::new();
    for &release in releases {
        if entry.applies_to(Some(Releases { first: release, last: release })) != Some(true) {
            continue;
        }
        // The check's ordinary run lists what could not be read.
        let found = check.detect(facts.cx().assuming(release)).unwrap_or_default();
        for finding in found.into_iter().unique_by(|it| it.subject.clone()) {
            let mut finding = finding.at_most(remediation.severity);
            finding.id.clone_from(&remediation.id);
            finding.blocks_upgrade &=
                remediation.blocks_upgrade && finding.severity > Severity::Info;
            finding.assumes_release = true;
            by_subject.entry(finding.subject.clone()).or_default().push((release, finding));
        }
    }
    by_subject.into_values().collect()
}

fn is_a_fault(finding: &Finding, facts: &Facts, selection: &Selection) -> bool {
    finding.severity > Severity::Info
        && !selection.skips(facts, &finding.id, &finding.subject)
        && acceptance::take_accepted(&mut vec![finding.clone()], &selection.accepted, facts)
            .is_empty()
}

/// It claims no more than every release does. Of equals, the newest release's words are taken.
fn mildest(found: &ByRelease) -> Option<Finding> {
    let findings = found.iter().rev().map(|(_, finding)| finding);
    findings.min_by_key(|it| (it.severity, it.confidence)).cloned()
}

fn dependent(found: &ByRelease, most: Severity) -> Option<Finding> {
    let finding = mildest(found)?.suspected().at_most(most).blocking_if(false);
    let releases = found.iter().map(|(release, _)| *release).collect_vec();
    let hint = "This depends on the release. State it with --release.";
    Some(Finding {
        summary: format!("only on {}: {}", release_list(&releases), finding.summary),
        advice: Some(finding.advice.iter().map(String::as_str).chain([hint]).join(" ")),
        releases,
        ..finding
    })
}
