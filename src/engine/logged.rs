//! Gives each log message one class, and joins it with what the state shows.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Catalog, Check, Confidence, Entry, Evidence, Finding, Severity};
use crate::{
    diagnose::UNRECOGNISED,
    model::{Candidate, Facts, Gap, LogFacts, LogHit, Role, SourceState, When},
};

/// How many log messages one finding shows for its subject.
const MOST_EVIDENCE: usize = 3;

/// One message, as evidence of one class on one host or on none.
struct Sighting<'a> {
    log: &'a LogFacts,
    hit: &'a LogHit,
    entry: &'a Entry,
    candidate: &'a Candidate,
    subject: Option<String>,
    confidence: Confidence,
}

pub struct Sightings<'a>(Vec<Sighting<'a>>);

impl<'a> Sightings<'a> {
    /// Looks at the whole catalog, so that `--only` and `--skip` do not move the blame.
    pub fn new(catalog: &'a Catalog, facts: &'a Facts) -> Self {
        let mut sightings = Vec::new();
        for log in &facts.logs {
            for hit in &log.hits {
                let classes = hit.meaning.candidates.iter().filter_map(|candidate| {
                    let entry = catalog.get(&candidate.id).ok()?;
                    (entry.applies(facts) != Some(false)).then_some((entry, candidate))
                });
                let fitting = classes
                    .map(|(entry, candidate)| (entry, candidate, blame(candidate, facts)))
                    .find(|(.., blamed)| !blamed.is_empty());
                if let Some((entry, candidate, blamed)) = fitting {
                    sightings.extend(blamed.into_iter().map(|(subject, confidence)| Sighting {
                        log,
                        hit,
                        entry,
                        candidate,
                        subject,
                        confidence,
                    }));
                }
            }
        }
        Self(sightings)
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
        for sighting in self.0.iter().filter(|it| it.entry.id() == entry.id()) {
            let subject = sighting.subject.as_deref();
            by_subject.entry(subject).or_default().push(sighting);
        }
        if by_subject.is_empty() {
            return;
        }
        let unplaced = by_subject.shift_remove(&None).unwrap_or_default();
        let state_can_refute = !entry.needs(facts).is_empty()
            && entry.applies(facts) == Some(true)
            && entry.check.is_some_and(Check::refutes_logs);
        let finding = |subject: &str, sightings: &[&Sighting]| {
            let mut finding = log_finding(subject, sightings)?;
            let host = sightings.first()?.subject.as_deref();
            if state_can_refute && was_read(host, gaps, facts) {
                finding.severity = Severity::Info;
                finding.summary += "; the state that was read does not show this, so the log \
                    may be old or the cause another";
            }
            Some(finding)
        };

        for (subject, sightings) in by_subject.iter().filter_map(|(k, v)| Some(((*k)?, v))) {
            match findings.iter_mut().find(|it| it.subject == subject) {
                Some(known) => known.evidence.extend(evidence(sightings)),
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

/// The earliest of the surest sightings gives the finding its words.
fn log_finding(subject: &str, sightings: &[&Sighting]) -> Option<Finding> {
    let best = sightings.iter().rev().max_by_key(|it| it.confidence)?;
    let summary = match (&best.candidate.summary, &best.hit.meaning.task) {
        (Some(summary), _) => summary.clone(),
        (None, Some(task)) => format!("the task \"{task}\" failed"),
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
    let quote = |Sighting { log, hit, .. }: &&Sighting| {
        let text = match hit.times {
            1 => hit.text.clone(),
            times => format!("{} (and {} more like it)", hit.text, times - 1),
        };
        Evidence::new(&log.name, text).at(hit.line)
    };
    sightings.iter().map(quote).unique().take(MOST_EVIDENCE)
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
            meaning: Meaning {
                task: None,
                reporters: Vec::new(),
                candidates: vec![Candidate {
                    id: id.to_owned(),
                    hosts: hosts.iter().copied().map_into().collect(),
                    confirmed: false,
                    summary: None,
                    advice: None,
                    when: None,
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
