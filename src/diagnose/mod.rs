//! What the messages of a log or a paste mean. It reads in one pass and bounded memory. See `docs/logs.md`.
//!
//! `transcript` follows Ansible's tasks and puts each `failure` back together, and `grade` finds the
//! other errors. `matcher` gives a `message` its signatures or a `reading`, and `tally` keeps one of
//! each kind that lasts. Past the start of a text, `lines` skips to those that hold a known literal.

mod chain;
mod failure;
mod grade;
mod lines;
mod marker;
mod matcher;
mod message;
mod pattern;
mod reading;
mod signature;
mod tally;
#[cfg(test)]
mod tests;
mod transcript;

use std::{
    cell::LazyCell,
    io::{self, Read},
};

use itertools::Itertools;

pub use self::{
    chain::innermost_error,
    matcher::Matcher,
    pattern::Pattern,
    signature::{About, Confidence, Signature},
};
use self::{lines::Lines, transcript::Transcript};
use crate::model::{Insight, LogFacts, Text, TextLine};

/// The id of the check that reports the failures that match no signature.
pub const UNRECOGNISED: &str = "unrecognised-failure";

/// Small enough to stay in the processor's cache. A longer line is read in pieces.
const BUFFER_SIZE: usize = 256 << 10;
/// The end of a log says whether its errors have lasted, so each line there is read.
const TAIL_SIZE: usize = 64 << 10;

pub fn read_log(text: Text<impl Read>, matcher: &Matcher) -> io::Result<LogFacts> {
    read(text, matcher, BUFFER_SIZE, TAIL_SIZE)
}

/// For messages from the state, such as an operator's condition or a failing service's last lines.
pub fn read_failures(messages: &[String], matcher: &Matcher) -> LogFacts {
    let mut transcript = Transcript::new(matcher);
    (1..).zip(messages).for_each(|(number, text)| transcript.read(number, text, false));
    transcript.finish(messages.len(), true)
}

fn read(
    text: Text<impl Read>,
    matcher: &Matcher,
    buffer_size: usize,
    tail: usize,
) -> io::Result<LogFacts> {
    let Text { start, newlines, rest, content } = text;
    let mut transcript = Transcript::new(matcher);
    start.iter().for_each(|line| transcript.read_line(line));
    let mut count =
        start.last().map_or(0, |it| it.number + it.text.matches('\n').count()).max(newlines);
    if let Some(rest) = rest {
        let mut lines = Lines::new(rest, buffer_size, tail, newlines);
        while let Some((number, bytes)) = lines.next(transcript.cues())? {
            let text = String::from_utf8_lossy(bytes);
            let text = text.trim_end_matches(['\r', '\n']);
            if text.contains('\x1b') {
                transcript.read(number, &console::strip_ansi_codes(text), false);
            } else {
                transcript.read(number, text, false);
            }
        }
        count = lines.count();
    }
    let mut facts = transcript.finish(count, content.has_complaint);
    advise_from_context(&mut facts, &start);
    Ok(LogFacts { content: Some(content), ..facts })
}

/// A message that names no component is probably about the one that the rest of the text names.
fn advise_from_context(facts: &mut LogFacts, start: &[TextLine]) {
    let component =
        LazyCell::new(|| reading::main_component_in(&start.iter().map(|it| &it.text).join("\n")));
    let candidates = facts.hits.iter_mut().flat_map(|hit| &mut hit.meaning.candidates);
    for candidate in candidates.filter(|it| it.insight < Insight::Reading && it.advice.is_none()) {
        candidate.advice =
            component.map(|(name, advice)| format!("The text is mostly about {name}. {advice}"));
    }
}
