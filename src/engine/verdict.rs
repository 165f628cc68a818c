//! The answer to `--upgrade-to`.

use itertools::Itertools;
use jiff::SignedDuration;
use serde::Serialize;

use super::{Answered, Assessment, Catalog, Entry, Finding, Selection, question};
use crate::model::{Facts, Offer, Release};

/// An older source fills the gaps of a newer one, and may show as healthy what has failed since.
const MOST_TIME_APART: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Go,
    NoGo,
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct UpgradeVerdict {
    pub verdict: Answer,
    pub from: Option<Release>,
    pub to: Release,
    /// On OpenShift 4, the release on offer for the next update.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_release: Option<semver::Version>,
    /// The releases to stop at, the target last. `None` if there is no way, or no known start.
    pub path: Option<Vec<Release>>,
    /// In the order in which to fix them.
    pub blockers: Vec<Blocker>,
    /// The same, each split by the upgrade that it blocks, and without the one that the hops solve.
    #[serde(skip)]
    pub by_hop: Vec<Blocker>,
    /// What could hide a blocker.
    pub doubts: Vec<String>,
    /// On OpenShift 4, what the verdict rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Answered>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Blocker {
    pub id: String,
    /// The first release whose upgrade it blocks. `None` if it is a fault now.
    pub hop: Option<Release>,
    pub subjects: Vec<String>,
    /// The checks that explain all of it, so that it should clear with them.
    pub follows_from: Vec<String>,
}

impl UpgradeVerdict {
    /// `None` if no upgrade was asked about.
    pub fn of(
        catalog: &Catalog,
        facts: &Facts,
        selection: &Selection,
        assessment: &Assessment,
    ) -> Option<Self> {
        let (from, to) = (facts.release(), facts.upgrade_to?);
        let blocking = assessment.findings.iter().filter(|finding| finding.blocks_upgrade);
        let to_fix = blocking.clone().filter(|finding| !finding.is_about_the_path);
        let by_hop = blockers(to_fix.sorted_by_key(|finding| finding.hop), |it| it.hop);
        let blockers = blockers(blocking, |_| None);
        let gates = gates(catalog, facts);
        let mut idle = gates.clone();
        idle.retain(|entry| entry.check.is_none() && facts.logs.is_empty());
        let doubts = doubts(&gates, &idle, facts, selection, assessment);
        let mut questions = question::answer(&gates, &idle, selection, assessment);
        questions.retain(|_| to.major() > 3 && from.is_none_or(|it| it.major() > 3));
        let next_release = match facts.cx().offer() {
            Ok(Some(Offer::Recommended(version))) => Some(version.clone()),
            _ => None,
        };
        let verdict = match (&blockers[..], &doubts[..]) {
            ([], []) => Answer::Go,
            ([], _) => Answer::Unknown,
            _ => Answer::NoGo,
        };
        let path = facts.upgrade_path();
        Some(Self { verdict, from, to, next_release, path, blockers, by_hop, doubts, questions })
    }
}

/// One for each run of findings with the same check and `part`. Earlier hops come first, and within
/// a hop the causes.
fn blockers<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    part: impl Fn(&Finding) -> Option<Release>,
) -> Vec<Blocker> {
    let findings = findings.collect_vec();
    let blockers = findings.chunk_by(|a, b| a.id == b.id && part(a) == part(b)).map(|findings| {
        let is_explained = findings.iter().all(|finding| !finding.caused_by.is_empty());
        let causes =
            findings.iter().flat_map(|finding| &finding.caused_by).filter(|_| is_explained);
        Blocker {
            id: findings[0].id.clone(),
            hop: findings.iter().map(|finding| finding.hop).min().flatten(),
            subjects: findings.iter().map(|finding| finding.subject.clone()).collect(),
            follows_from: causes.map(|cause| cause.id.clone()).unique().collect(),
        }
    });
    blockers.sorted_by_key(|blocker| blocker.hop).collect()
}

/// The checks that could block.
fn gates<'a>(catalog: &'a Catalog, facts: &Facts) -> Vec<&'a Entry> {
    let may_block = |entry: &&Entry| {
        // A built-in class that only a log shows is a failure of the upgrade itself, not one before it.
        let is_gate = entry.detector(facts).is_some() || entry.remediation.file.is_some();
        entry.remediation.blocks_upgrade && is_gate && entry.applies(facts) != Some(false)
    };
    catalog.entries().iter().filter(may_block).collect()
}

fn doubts(
    gates: &[&Entry],
    idle: &[&Entry],
    facts: &Facts,
    selection: &Selection,
    assessment: &Assessment,
) -> Vec<String> {
    let may_block = gates.iter().map(|entry| entry.id()).collect_vec();
    let gaps = assessment.not_checked.iter();
    let unread =
        gaps.filter(|gap| gap.failed || gap.ids.iter().any(|id| may_block.contains(&id.as_str())));
    let mut doubts = unread.map(ToString::to_string).unique().collect_vec();
    doubts.extend(idle.iter().map(|entry| {
        format!("{}: your own check reads only logs, so it did not run; pass --log", entry.id())
    }));
    let oldest = facts.cluster.oldest_source_at;
    if let Some(oldest) = oldest.filter(|oldest| facts.cx().age_of(*oldest) > MOST_TIME_APART) {
        doubts.push(format!(
            "one --from path is from {}, more than a day before the newest; leave it out",
            oldest.strftime("%F")
        ));
    }
    if may_block.iter().any(|id| selection.narrows(id)) {
        doubts.push("--only, --skip or --limit leaves out checks that could block".to_owned());
    }
    doubts
}
