//! Finds the signatures that a message matches, and the hosts that each match is about.

use std::{collections::HashSet, sync::OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use anyhow::{Context, Result};
use itertools::Itertools;

use super::{
    About, Confidence, Signature, UNRECOGNISED,
    grade::{self, Grade},
    marker,
    message::{Message, name},
    reading,
    tally::{Seen, Tally},
};
use crate::{
    formats::mask,
    model::{Candidate, Insight, Meaning, When},
};

/// The installer's checks all run on one master, and name the host at fault after this.
const LAST_CHECKED: &str = "last_checked_host: ";
/// The number of nodes in the largest cluster.
const MAX_HOSTS: usize = 2_000;

pub struct Matcher<'a> {
    /// With their check's id, in the order in which they are tried.
    signatures: Vec<(&'a str, &'a Signature)>,
    /// Has each signature's `contains` or `task`, in the same order.
    literals: AhoCorasick,
    /// It is slow to build, and only a long log needs it.
    cues: OnceLock<Option<AhoCorasick>>,
}

impl<'a> Matcher<'a> {
    /// Each signature comes with the id of its check.
    pub fn new(signatures: impl Iterator<Item = (&'a str, &'a Signature)>) -> Result<Self> {
        let signatures = signatures.sorted_by_key(|(id, _)| *id == UNRECOGNISED).collect_vec();
        let literals =
            signatures.iter().filter_map(|(_, it)| it.contains.as_ref().or(it.task.as_ref()));
        let literals = AhoCorasick::new(literals)
            .context("the log signatures are too large; shorten their `contains`")?;
        Ok(Self { signatures, literals, cues: OnceLock::new() })
    }

    /// A line of a long log that holds none of these literals is skipped.
    pub fn cues(&self) -> Option<&AhoCorasick> {
        let build = || {
            let outside_tasks = self.signatures.iter().filter(|(_, it)| it.task.is_none());
            let literals = outside_tasks.filter_map(|(_, it)| it.contains.as_deref());
            // Leftmost matching is what lets the crate use its SIMD search.
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostFirst)
                .kind(Some(AhoCorasickKind::DFA))
                .build(literals.chain(marker::CUES).chain(grade::CUES).unique())
                .ok()
        };
        self.cues.get_or_init(build).as_ref()
    }

    /// Adds the message to `tally` if it shows a failure or matches a signature.
    pub fn record(&self, message: &Message, tally: &mut Tally) {
        if message.grade.is_none() && !message.is_wrapped() && !self.literals.is_match(message.text)
        {
            return;
        }
        let task = message.task.map(name);
        let readings = message.readings();
        let texts = readings.iter().chain(&task);
        let present: HashSet<_> = texts
            .flat_map(|it| self.literals.find_overlapping_iter(it))
            .map(|it| it.pattern().as_usize())
            .collect();
        let (mut shown, mut grade) = (None, message.grade);
        let (mut candidates, mut matched) = (Vec::<Candidate>::new(), Vec::<&Signature>::new());
        for (id, signature) in
            present.into_iter().sorted().map(|position| self.signatures[position])
        {
            let found = readings.iter().find_map(|reading| {
                Some((reading, captured_hosts(signature, task.as_deref(), reading)?))
            });
            let Some((reading, mut hosts)) = found else {
                continue;
            };
            if hosts.is_empty() && (signature.about == About::Host || message.is_about_its_reporter)
            {
                hosts = subject_hosts(message, &readings);
            }
            shown.get_or_insert((reading, signature.contains.as_deref().unwrap_or_default()));
            grade =
                grade.max(Some(if signature.transient { Grade::Logged } else { Grade::Certain }));
            let rival = matched.iter().position(|other| signature.is_rival_of(other, reading));
            candidates.push(Candidate {
                id: id.to_owned(),
                hosts,
                confirmed: signature.confidence == Confidence::Confirmed,
                summary: signature.summary.clone(),
                advice: signature.advice.clone(),
                when: signature.when,
                group: rival.map_or(matched.len(), |position| candidates[position].group),
                insight: Insight::Signature,
            });
            matched.push(signature);
        }
        let Some(grade) = grade else { return };
        let (reading, literal) = shown.unwrap_or((&readings[0], ""));
        let seen = Seen::new(message, grade, candidates.is_empty() && task.is_none());
        if let Some(own) = message.grade {
            let hosts = subject_hosts(message, &readings);
            candidates.push(Candidate {
                hosts,
                ..unrecognised(message, own, &readings[0], task.as_deref())
            });
        }
        let meaning =
            Meaning { task, reporters: names(message.reporters.iter().copied()), candidates };
        tally.add(meaning, seen, || message.excerpt(reading, literal));
    }
}

/// What can be said of a failure if no signature fits it.
fn unrecognised(message: &Message, grade: Grade, text: &str, task: Option<&str>) -> Candidate {
    let error = message.error_text(text).unwrap_or_else(|| mask::line(text));
    let candidate = Candidate {
        id: UNRECOGNISED.to_owned(),
        confirmed: grade >= Grade::Said,
        ..Candidate::default()
    };
    if let Some(reading) = reading::read(&error) {
        let (summary, advice) = (Some(reading.summary), Some(reading.advice));
        return Candidate { summary, advice, insight: Insight::Reading, ..candidate };
    }
    let component = task.and_then(reading::component_in).or_else(|| reading::component_in(&error));
    Candidate {
        summary: component
            .filter(|_| task.is_none())
            .map(|(name, _)| format!("an error about {name}")),
        advice: component.map(|(name, advice)| format!("The message is about {name}. {advice}")),
        insight: if grade == Grade::Certain { Insight::Failure } else { Insight::Error },
        ..candidate
    }
}

/// `None` if the signature does not match.
fn captured_hosts(signature: &Signature, task: Option<&str>, text: &str) -> Option<Vec<String>> {
    let holds =
        |text: &str, literal: &Option<String>| literal.as_ref().is_none_or(|it| text.contains(it));
    if !holds(task.unwrap_or_default(), &signature.task)
        || !holds(text, &signature.contains)
        || signature.unless.iter().any(|it| it.regex().is_match(text))
    {
        return None;
    }
    let Some(pattern) = &signature.pattern else {
        return Some(Vec::new());
    };
    let mut matches = pattern
        .regex()
        .captures_iter(text)
        .filter(|found| {
            signature.when != Some(When::NamesDifferByCase)
                || (found.name("host").zip(found.name("other")))
                    .is_some_and(|(host, other)| differ_by_case(host.as_str(), other.as_str()))
        })
        .peekable();
    matches.peek()?;
    let captured = matches.filter_map(|found| Some(found.name("host")?.as_str()));
    Some(names(captured.flat_map(|list| list.split(',')).map(str::trim)))
}

fn differ_by_case(a: &str, b: &str) -> bool {
    a != b && a.eq_ignore_ascii_case(b)
}

fn subject_hosts(message: &Message, readings: &[String]) -> Vec<String> {
    let checked = readings.iter().find_map(|reading| {
        let (host, _) = reading.split_once(LAST_CHECKED)?.1.split_once(',')?;
        Some(host.trim()).filter(|host| !host.contains(' '))
    });
    match checked {
        // The installer's words for a check that concerns no one host.
        None | Some("none" | "None") => names(message.reporters.iter().copied()),
        Some(host) => vec![name(host)],
    }
}

fn names<'a>(hosts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let hosts = hosts.filter(|host| !host.is_empty()).unique();
    hosts.take(MAX_HOSTS).map(name).collect()
}
