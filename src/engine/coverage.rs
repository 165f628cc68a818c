//! What each check made of each subject, for the reports that also show what passed.

use std::collections::BTreeMap;

use super::{Accepted, Assessment, Entry, Finding, NotChecked, Selection};
use crate::model::{Facts, Host};

/// The subject of a check that passed without judging any one host.
const WHOLE_CLUSTER: &str = "cluster";

#[derive(Clone, Copy)]
pub enum Verdict<'a> {
    Failed(&'a Finding),
    Accepted(&'a Accepted),
    NotChecked(&'a NotChecked),
    /// Nobody asked for it, for this reason.
    LeftOut(&'static str),
    Passed,
}

/// A check does not apply to a subject that is missing here.
pub fn verdicts<'a>(
    entry: &Entry,
    facts: &'a Facts,
    selection: &Selection,
    assessment: &'a Assessment,
) -> BTreeMap<&'a str, Verdict<'a>> {
    let id = entry.id();
    if entry.applies(facts) == Some(false) {
        return BTreeMap::new();
    }
    let gaps = assessment.not_checked.iter();
    let gaps = gaps.filter(|gap| gap.ids.iter().any(|other| other == id));
    let is_judged = |host: &&Host| entry.judges(facts, host);
    // A gap in what all hosts are judged by, such as the API, leaves each of them in doubt.
    let shared_gap = gaps
        .clone()
        .filter(|gap| facts.host_called(&gap.subject).filter(is_judged).is_none())
        .max_by_key(|gap| gap.failed);

    let has_run = assessment.checked.iter().any(|checked| checked == id);
    let limit = selection.limit(facts);
    let is_left_out = |subject: &str| {
        !selection.includes_check(id)
            || selection.skips(facts, id, subject)
            || limit.as_ref().is_some_and(|limit| !limit.contains(subject))
    };
    let without_finding = |subject| match shared_gap {
        _ if is_left_out(subject) => {
            (subject, Verdict::LeftOut("left out by --only, --skip or --limit"))
        }
        _ if !has_run => (subject, Verdict::LeftOut("it shows only in logs; pass --log")),
        Some(gap) => (subject, Verdict::NotChecked(gap)),
        None => (subject, Verdict::Passed),
    };
    let hosts = facts.hosts().iter().filter(is_judged).map(Host::subject);
    let accepted = assessment.accepted.iter().filter(|it| it.finding.id == id);
    let findings = assessment.findings_of(id).into_iter();

    // The later of two verdicts on a subject stands.
    let mut verdicts = BTreeMap::from_iter(hosts.map(without_finding));
    verdicts.extend(gaps.map(|gap| (gap.subject.as_str(), Verdict::NotChecked(gap))));
    verdicts.extend(accepted.map(|it| (it.finding.subject.as_str(), Verdict::Accepted(it))));
    verdicts.extend(findings.map(|it| (it.subject.as_str(), Verdict::Failed(it))));
    if verdicts.is_empty() {
        verdicts.extend([without_finding(WHOLE_CLUSTER)]);
    }
    verdicts
}
