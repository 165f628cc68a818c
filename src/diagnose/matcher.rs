//! Finds the signatures that a message matches, and the hosts that each match is about.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use anyhow::{Context, Result};
use itertools::Itertools;

use super::{
    About, Confidence, Pattern, Signature, UNRECOGNISED,
    marker::CUES,
    message::{Message, name},
    tally::Tally,
};
use crate::model::{Candidate, Meaning, When};

/// The installer's checks all run on one master, and name the host at fault after this.
const LAST_CHECKED: &str = "last_checked_host: ";
/// The number of nodes in the largest cluster.
const MAX_HOSTS: usize = 2_000;

pub struct Matcher<'a> {
    /// With their check's id, in the order in which they are tried.
    signatures: Vec<(&'a str, &'a Signature)>,
    /// A line that holds none of these literals is skipped.
    pub cues: AhoCorasick,
}

impl<'a> Matcher<'a> {
    /// Each signature comes with the id of its check.
    pub fn new(signatures: impl Iterator<Item = (&'a str, &'a Signature)>) -> Result<Self> {
        let signatures = signatures.sorted_by_key(|(id, _)| *id == UNRECOGNISED).collect_vec();
        let literals = signatures
            .iter()
            .filter(|(_, signature)| signature.task.is_none())
            .filter_map(|(_, signature)| signature.contains.as_deref());
        // Leftmost matching is what lets the crate use its SIMD search.
        let cues = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .kind(Some(AhoCorasickKind::DFA))
            .build(literals.chain(CUES).unique())
            .context("the log signatures are too large; shorten their `contains`")?;
        Ok(Self { signatures, cues })
    }

    /// Adds the message to `tally` if it is a failure or matches a signature.
    pub fn record(&self, message: &Message, tally: &mut Tally) {
        if !message.is_failure && !self.cues.is_match(message.text) {
            return;
        }
        let task = message.task.map(name);
        let readings = message.readings().collect_vec();
        let mut shown = None;
        let mut candidates = Vec::new();
        for (id, signature) in &self.signatures {
            let matched = readings.iter().find_map(|reading| {
                Some((reading, captured_hosts(signature, task.as_deref(), reading)?))
            });
            let Some((reading, mut hosts)) = matched else {
                continue;
            };
            if hosts.is_empty() && signature.about == About::Host {
                hosts = subject_hosts(message, &readings);
            }
            shown.get_or_insert((reading, signature.contains.as_deref().unwrap_or_default()));
            candidates.push(Candidate {
                id: (*id).to_owned(),
                hosts,
                confirmed: signature.confidence == Confidence::Confirmed,
                summary: signature.summary.clone(),
                advice: signature.advice.clone(),
                when: signature.when,
            });
        }
        if message.is_failure {
            candidates.push(Candidate {
                id: UNRECOGNISED.to_owned(),
                hosts: subject_hosts(message, &readings),
                confirmed: true,
                summary: None,
                advice: None,
                when: None,
            });
        }
        if candidates.is_empty() {
            return;
        }
        let meaning =
            Meaning { task, reporters: names(message.reporters.iter().copied()), candidates };
        let (reading, literal) = shown.unwrap_or((&readings[0], ""));
        tally.add(meaning, message.line, || message.excerpt(reading, literal));
    }
}

/// `None` if the signature does not match.
fn captured_hosts(signature: &Signature, task: Option<&str>, text: &str) -> Option<Vec<String>> {
    let holds =
        |text: &str, literal: &Option<String>| literal.as_ref().is_none_or(|it| text.contains(it));
    if !holds(task.unwrap_or_default(), &signature.task)
        || !holds(text, &signature.contains)
        || signature.unless.iter().any(|it| it.0.is_match(text))
    {
        return None;
    }
    let Some(Pattern(pattern)) = &signature.pattern else {
        return Some(Vec::new());
    };
    let mut matches = pattern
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
