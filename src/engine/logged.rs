//! Gives each log message its classes, and joins it with what the state shows.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Catalog, Check, Confidence, Entry, Evidence, Finding, FindingRef, Severity, pasted};
use crate::{
    diagnose::UNRECOGNISED,
    model::{Candidate, Facts, Gap, Insight, LogFacts, LogHit, Role, SourceState, When},
};

/// How many log messages one finding shows for its subject.
const MOST_EVIDENCE: usize = 3;
/// How many of the first messages may be the cause of an unknown one.
const MOST_CAUSES: usize = 100;

/// One message, as evidence of one class on one host or on none.
struct Sighting<'a> {
    log: &'a LogFacts,
    hit: &'a LogHit,
    entry: &'a Entry,
    candidate: &'a Candidate,
    subject: Option<String>,
    confidence: Confidence,
}

pub struct Sightings<'a> {
    all: Vec<Sighting<'a>>,
    /// What the checks make of the objects and inventories in each text.
    pasted: Vec<(&'a LogFacts, Finding)>,
}

impl<'a> Sightings<'a> {
    /// Looks at the whole catalog, so that `--only` and `--skip` do not move the blame.
    pub fn new(catalog: &'a Catalog, facts: &'a Facts) -> Self {
        let pasted = facts
            .logs
            .iter()
            .flat_map(|log| pasted::findings(catalog, log).map(move |it| (log, it)));
        let pasted = pasted.collect_vec();
        let mut all = Vec::new();
        for log in &facts.logs {
            let mut own = log
                .hits
                .iter()
                .flat_map(|hit| sightings_of(catalog, facts, log, hit))
                .collect_vec();
            let found = pasted.iter().filter(|(of, _)| std::ptr::eq(*of, log));
            let judged: HashSet<_> = found.map(|(_, it)| it.subject.as_str()).collect();
            let has_class = !judged.is_empty() || own.iter().any(Sighting::is_of_a_class);
            own.retain(|it| {
                let is_judged = it.subject.as_ref().is_some_and(|it| judged.contains(it.as_str()));
                it.entry.id() != UNRECOGNISED
                    || !(is_judged || (has_class && it.candidate.insight == Insight::Error))
            });
            all.extend(own);
        }
        Self { all, pasted }
    }

    /// Adds to the findings that the state gave for `entry`, keeping one for each subject.
    /// `gaps` is what its check could not read.
    pub fn add_to(
        &self,
        findings: &mut Vec<Finding>,
        entry: &Entry,
        facts: &Facts,
        gaps: &BTreeSet<Gap>,
    ) {
        let mut by_subject: IndexMap<Option<&str>, Vec<&Sighting>> = IndexMap::new();
        for sighting in self.all.iter().filter(|it| it.entry.id() == entry.id()) {
            let subject = sighting.subject.as_deref();
            by_subject.entry(subject).or_default().push(sighting);
        }
        let pasted =
            self.pasted.iter().map(|(_, it)| it).filter(|it| it.id == entry.id()).collect_vec();
        if by_subject.is_empty() && pasted.is_empty() {
            return;
        }
        let unplaced = by_subject.shift_remove(&None).unwrap_or_default();
        let state_can_refute = !entry.needs(facts).is_empty()
            && entry.applies(facts) == Some(true)
            && entry.check.is_some_and(Check::refutes_logs);
        let against_state = |mut finding: Finding, host: Option<&str>| {
            if state_can_refute && was_read(host, gaps, facts) {
                finding.severity = Severity::Info;
                finding.summary += "; the state that was read does not show this, so the log \
                    may be old or the cause another";
            }
            finding
        };
        let finding = |subject: &str, sightings: &[&Sighting]| {
            let mut finding = log_finding(subject, sightings)?;
            finding.may_follow.extend(self.causes_of(sightings.first()?));
            Some(against_state(finding, sightings.first()?.subject.as_deref()))
        };

        for found in pasted {
            if findings.iter().all(|it| it.subject != found.subject) {
                let host = facts.host(&found.subject).map(|_| found.subject.as_str());
                findings.push(against_state(found.clone(), host));
            }
        }
        for (subject, sightings) in by_subject.iter().filter_map(|(k, v)| Some(((*k)?, v))) {
            match findings.iter_mut().find(|it| it.subject == subject) {
                Some(known) => support(known, sightings),
                None => findings.extend(finding(subject, sightings)),
            }
        }
        // A message that names no host supports the findings that do, or stands under its log.
        if findings.is_empty() || entry.id() == UNRECOGNISED {
            for sightings in unplaced.chunk_by(|a, b| a.log.name == b.log.name) {
                findings.extend(finding(&sightings[0].log.name, sightings));
            }
        } else {
            for known in findings {
                known.evidence.extend(evidence(&unplaced));
            }
        }
    }

    /// A failure that nothing knows probably follows from the first known class before it in its text.
    fn causes_of(&self, unknown: &Sighting) -> Option<FindingRef> {
        let is_before =
            |it: &&Sighting| std::ptr::eq(it.log, unknown.log) && it.hit.line < unknown.hit.line;
        let candidates =
            self.all.iter().filter(|_| unknown.entry.id() == UNRECOGNISED).take(MOST_CAUSES);
        let cause = candidates.filter(is_before).find(|it| it.is_of_a_class())?;
        let is_elsewhere = cause.subject.is_some()
            && unknown.subject.is_some()
            && cause.subject != unknown.subject;
        let subject = cause.subject.clone().unwrap_or_else(|| cause.log.name.clone());
        (!is_elsewhere).then(|| FindingRef { id: cause.entry.id().to_owned(), subject })
    }
}

impl Sighting<'_> {
    fn is_of_a_class(&self) -> bool {
        self.entry.id() != UNRECOGNISED && self.entry.remediation.severity > Severity::Info
    }
}

/// One class for each group of rivals. Without a class that counts, the message is unrecognised.
fn sightings_of<'a>(
    catalog: &'a Catalog,
    facts: &Facts,
    log: &'a LogFacts,
    hit: &'a LogHit,
) -> Vec<Sighting<'a>> {
    let (mut sightings, mut groups) = (Vec::<Sighting>::new(), HashSet::new());
    for candidate in &hit.meaning.candidates {
        let Ok(entry) = catalog.get(&candidate.id) else { continue };
        let fits_text = log
            .major()
            .is_none_or(|major| entry.remediation.releases.is_none_or(|it| it.has_major(major)));
        let is_taken = match entry.id() {
            UNRECOGNISED => {
                sightings.iter().any(|it| it.entry.remediation.severity > Severity::Info)
            }
            _ => groups.contains(&candidate.group),
        };
        // What the state or the user says of the release counts for more than the text.
        if is_taken
            || !entry.remediation.releases.and(entry.applies(facts)).unwrap_or(fits_text)
            || entry.applies(facts) == Some(false)
        {
            continue;
        }
        for (subject, confidence) in blame(candidate, facts) {
            groups.insert(candidate.group);
            sightings.push(Sighting { log, hit, entry, candidate, subject, confidence });
        }
    }
    sightings
}

/// A row of a table gives a check less than its message gives a signature.
fn support(finding: &mut Finding, sightings: &[&Sighting]) {
    if let Some(candidate) = sightings.first().map(|it| it.candidate).filter(|_| finding.log_only) {
        finding.summary = candidate.summary.clone().unwrap_or_else(|| finding.summary.clone());
        finding.advice = candidate.advice.clone().or(finding.advice.take());
    }
    let new = evidence(sightings).filter(|it| !finding.evidence.contains(it)).collect_vec();
    finding.evidence.extend(new);
}

/// The subjects that meet the candidate's condition. `None` stands for no host in particular.
fn blame(candidate: &Candidate, facts: &Facts) -> Vec<(Option<String>, Confidence)> {
    let stated = if candidate.confirmed { Confidence::Confirmed } else { Confidence::Suspected };
    let hosts = candidate.hosts.iter();
    match candidate.when {
        Some(When::DedicatedEtcdHost) => hosts
            .filter_map(|name| {
                let confidence = dedicated_to_etcd(name, facts)?.min(stated);
                Some((Some(facts.subject_for(name)), confidence))
            })
            .collect(),
        _ if candidate.hosts.is_empty() => vec![(None, stated)],
        _ => hosts.map(|name| (Some(facts.subject_for(name)), stated)).collect(),
    }
}

/// The inventory knows. Without it, a name such as `etcd-0` is a hint.
fn dedicated_to_etcd(name: &str, facts: &Facts) -> Option<Confidence> {
    if let Some((_, host)) = facts.inventory.known().zip(facts.host(name)) {
        return (host.is(Role::Etcd) && !host.is(Role::Master)).then_some(Confidence::Confirmed);
    }
    let label = name.split('.').next()?.to_lowercase();
    (label.contains("etcd") && !label.contains("master")).then_some(Confidence::Suspected)
}

/// Whether the detector saw all it needs of this host or, with no host, of the cluster.
fn was_read(subject: Option<&str>, gaps: &BTreeSet<Gap>, facts: &Facts) -> bool {
    let Some(subject) = subject else {
        return gaps.is_empty();
    };
    let is_elsewhere = |gap: &Gap| gap.subject != subject && facts.host(&gap.subject).is_some();
    let host = facts.host(subject);
    host.is_some_and(|host| !matches!(host.state, SourceState::Failed(_)))
        && gaps.iter().all(is_elsewhere)
}

/// The earliest of the sightings that say most gives the finding its words.
fn log_finding(subject: &str, sightings: &[&Sighting]) -> Option<Finding> {
    let ranked = sightings
        .iter()
        .copied()
        .sorted_by_key(|it| Reverse((it.candidate.insight, it.confidence)));
    let sightings = &ranked.collect_vec();
    let best = sightings.first()?;
    let summary = match (&best.candidate.summary, &best.hit.meaning.task) {
        (Some(summary), _) => summary.clone(),
        (None, Some(task)) => format!("the task \"{task}\" failed"),
        (None, None) if best.entry.id() == UNRECOGNISED => "the text shows an error".to_owned(),
        (None, None) => "a log shows this message".to_owned(),
    };
    let advice = best.candidate.advice.clone().or_else(|| {
        (best.confidence == Confidence::Suspected)
            .then(|| format!("`ocp-fix explain {}` says how to confirm it.", best.entry.id()))
    });
    let finding = Finding {
        confidence: best.confidence,
        advice,
        log_only: true,
        ..Finding::new(subject, summary)
    };
    Some(finding.with(evidence(sightings)))
}

fn evidence(sightings: &[&Sighting]) -> impl Iterator<Item = Evidence> {
    sightings.iter().map(|it| quote(it.log, it.hit)).unique().take(MOST_EVIDENCE)
}

pub(super) fn quote(log: &LogFacts, hit: &LogHit) -> Evidence {
    let period = hit.period.as_ref().map(|(first, last)| format!(", from {first} to {last}"));
    let text = match hit.times {
        1 => hit.text.clone(),
        times => {
            format!("{} (and {} more like it{})", hit.text, times - 1, period.unwrap_or_default())
        }
    };
    Evidence::new(&log.name, text).at(hit.line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Meaning;

    #[test]
    fn a_message_adds_evidence_to_the_findings_that_the_state_gave() {
        let id = "uppercase-node-cn";
        let hit = |line, hosts: &[&str]| LogHit {
            line,
            text: String::new(),
            times: 1,
            period: None,
            meaning: Meaning {
                task: None,
                reporters: Vec::new(),
                candidates: vec![Candidate {
                    id: id.to_owned(),
                    hosts: hosts.iter().copied().map_into().collect(),
                    ..Candidate::default()
                }],
            },
        };
        let mut facts = Facts::default();
        facts.logs.push(LogFacts {
            hits: vec![hit(1, &["A"]), hit(2, &["b"]), hit(3, &[])],
            ..LogFacts::default()
        });
        let catalog = crate::checks::catalog(&[]).unwrap();
        let mut findings = vec![Finding::new("a", "from the state")];
        Sightings::new(&catalog, &facts).add_to(
            &mut findings,
            catalog.get(id).unwrap(),
            &facts,
            &BTreeSet::new(),
        );

        let described = findings.iter().map(|finding| {
            let lines = finding.evidence.iter().filter_map(|it| it.line);
            (&*finding.subject, finding.confidence, finding.log_only, lines.collect_vec())
        });
        assert_eq!(
            described.collect_vec(),
            [
                ("a", Confidence::Confirmed, false, vec![1, 3]),
                ("b", Confidence::Suspected, true, vec![2, 3]),
            ]
        );
    }
}
