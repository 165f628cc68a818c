//! Reads installer output and journals in one pass and bounded memory. See `docs/logs.md`.
//!
//! `lines` skips to the lines that hold a known literal. `transcript` follows Ansible's tasks
//! through them and puts each `failure` back together. `matcher` finds the signatures that a
//! `message` matches, and `tally` keeps one of each kind.

mod failure;
mod lines;
mod marker;
mod matcher;
mod message;
mod tally;
#[cfg(test)]
mod tests;
mod transcript;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;

use self::{lines::Lines, matcher::Matcher, transcript::Transcript};
use crate::{checks::Catalog, facts::LogFacts};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Small enough to stay in the processor's cache. A longer line is read in pieces.
const BUFFER_SIZE: usize = 256 << 10;

pub fn read_all(paths: &[PathBuf], catalog: &Catalog) -> Result<Vec<LogFacts>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let matcher = Matcher::new(catalog)?;
    let logs = paths.iter().unique().map(|path| read_path(path, &matcher));
    logs.collect()
}

fn read_path(path: &Path, matcher: &Matcher) -> Result<LogFacts> {
    let (name, source): (_, Box<dyn Read>) = if path == Path::new(STDIN) {
        ("stdin".to_owned(), Box::new(io::stdin().lock()))
    } else {
        let name = path.display().to_string();
        let file = File::open(path)
            .with_context(|| format!("cannot open the log {name}; check the path"))?;
        (name, Box::new(file))
    };
    let log = read(source, matcher, BUFFER_SIZE)
        .with_context(|| format!("cannot read the log {name}; pass a text file"))?;
    Ok(LogFacts { name, ..log })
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
