//! The answer to `--upgrade-to`.

use itertools::Itertools;
use jiff::SignedDuration;
use serde::Serialize;

use super::{Assessment, Catalog, Selection};
use crate::model::{Facts, Release};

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
    /// The releases to stop at, the target last. `None` if there is no way, or no known start.
    pub path: Option<Vec<Release>>,
    /// In the order in which to fix them.
    pub blockers: Vec<Blocker>,
    /// What could hide a blocker.
    pub doubts: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Blocker {
    pub id: String,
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
        let (blockers, doubts) =
            (blockers(assessment), doubts(catalog, facts, selection, assessment));
        let verdict = match (&blockers[..], &doubts[..]) {
            ([], []) => Answer::Go,
            ([], _) => Answer::Unknown,
            _ => Answer::NoGo,
        };
        Some(Self { verdict, from, to, path: from.and_then(|it| it.path_to(to)), blockers, doubts })
    }
}

/// Findings come with causes first.
fn blockers(assessment: &Assessment) -> Vec<Blocker> {
    let by_check = assessment.findings.chunk_by(|a, b| a.id == b.id);
    let blockers = by_check.filter_map(|findings| {
        let blocking = findings.iter().filter(|finding| finding.blocks_upgrade).collect_vec();
        let is_explained = blocking.iter().all(|finding| !finding.caused_by.is_empty());
        let causes =
            blocking.iter().flat_map(|finding| &finding.caused_by).filter(|_| is_explained);
        Some(Blocker {
            id: blocking.first()?.id.clone(),
            subjects: blocking.iter().map(|finding| finding.subject.clone()).collect(),
            follows_from: causes.map(|cause| cause.id.clone()).unique().collect(),
        })
    });
    blockers.collect()
}

fn doubts(
    catalog: &Catalog,
    facts: &Facts,
    selection: &Selection,
    assessment: &Assessment,
) -> Vec<String> {
    let may_block = catalog.entries().iter().filter(|entry| {
        entry.remediation.blocks_upgrade
            && entry.check.is_some()
            && entry.applies(facts) != Some(false)
    });
    let may_block = may_block.map(|entry| entry.id()).collect_vec();
    let gaps = assessment.not_checked.iter();
    let unread =
        gaps.filter(|gap| gap.failed || gap.ids.iter().any(|id| may_block.contains(&id.as_str())));
    let mut doubts = unread.map(|gap| format!("{}: {}", gap.subject, gap.reason)).collect_vec();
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
