//! Reads installer output and journals in one pass and bounded memory. See `docs/logs.md`.
//!
//! `lines` skips to the lines that hold a known literal. `transcript` follows Ansible's tasks
//! through them and puts each `failure` back together. `matcher` finds the signatures that a
//! `message` matches, and `tally` keeps one of each kind.

mod chain;
mod failure;
mod lines;
mod marker;
mod matcher;
mod message;
mod signature;
mod tally;
#[cfg(test)]
mod tests;
mod transcript;

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::{
    chain::innermost_error,
    matcher::Matcher,
    signature::{About, Confidence, Pattern, Signature},
};
use self::{lines::Lines, transcript::Transcript};
use crate::model::LogFacts;

/// The id of the check that reports the failures that match no signature.
pub const UNRECOGNISED: &str = "unrecognised-failure";

/// Small enough to stay in the processor's cache. A longer line is read in pieces.
const BUFFER_SIZE: usize = 256 << 10;

pub fn read_log(source: impl Read, matcher: &Matcher) -> io::Result<LogFacts> {
    read(source, matcher, BUFFER_SIZE)
}

fn read(source: impl Read, matcher: &Matcher, buffer_size: usize) -> io::Result<LogFacts> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let mut lines = Lines::new(decoded, buffer_size)?;
    let mut transcript = Transcript::new(matcher);
    while let Some((number, bytes)) = lines.next(transcript.cues())? {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_end_matches(['\r', '\n']);
        if text.contains('\x1b') {
            transcript.read(number, &console::strip_ansi_codes(text));
        } else {
            transcript.read(number, text);
        }
    }
    Ok(transcript.finish().into_facts(lines.count()))
}
