//! Opens a log or a paste.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::paste;
use crate::model::{LogFacts, Need, Text};

/// The path that stands for standard input.
pub const STDIN: &str = "-";
/// So much of a text is read as a paste, line by line. The rest is searched.
const START_SIZE: u64 = 512 << 10;
const LONGEST_LAST_LINE: u64 = 256 << 10;
/// How much of a file's start is searched for a NUL, which shows that the file is binary.
const SNIFFED: usize = 512;

/// The log's name and its bytes.
pub fn open(path: &Path) -> Result<(String, Box<dyn Read>)> {
    if path == Path::new(STDIN) {
        return Ok(("stdin".to_owned(), Box::new(io::stdin().lock())));
    }
    let name = path.display().to_string();
    let file =
        File::open(path).with_context(|| format!("cannot open the log {name}; check the path"))?;
    Ok((name, Box::new(file)))
}

/// Streams the log through `diagnose`, which keeps only what it finds.
pub fn read(name: &str, diagnose: impl FnOnce() -> io::Result<LogFacts>) -> Result<LogFacts> {
    let log =
        diagnose().with_context(|| format!("cannot read the log {name}; pass a text file"))?;
    Ok(LogFacts { name: name.to_owned(), ..log })
}

pub fn text_of<R: Read>(
    name: &str,
    source: R,
    needs: &BTreeSet<Need>,
) -> io::Result<Text<impl Read + use<R>>> {
    split(name, source, needs, START_SIZE)
}

pub fn split<R: Read>(
    name: &str,
    source: R,
    needs: &BTreeSet<Need>,
    size: u64,
) -> io::Result<Text<impl Read + use<R>>> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let (mut rest, mut bytes) = (BufReader::new(decoded), Vec::new());
    rest.by_ref().take(size).read_to_end(&mut bytes)?;
    rest.by_ref().take(LONGEST_LAST_LINE).read_until(b'\n', &mut bytes)?;
    // A log that was truncated while it was being written starts with NULs, but is still text.
    if bytes.iter().skip_while(|byte| **byte == 0).take(SNIFFED).any(|byte| *byte == 0) {
        return Err(io::Error::other(
            "it is binary; pipe it through zcat, `journalctl --file` or iconv into `--log -`",
        ));
    }
    let has_more = !rest.fill_buf()?.is_empty();
    if !has_more && bytes.iter().all(|byte| *byte <= b' ') {
        bytes.clear();
    }
    let (start, content) = paste::read(name, &String::from_utf8_lossy(&bytes), needs);
    let newlines = memchr::memchr_iter(b'\n', &bytes).count();
    Ok(Text { start, newlines, rest: has_more.then_some(rest), content })
}
