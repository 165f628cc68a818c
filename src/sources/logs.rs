//! Opens the files of `--log`, and names what is found in a log.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};

use crate::model::LogFacts;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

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
pub fn read(
    name: &str,
    source: &mut dyn Read,
    diagnose: impl FnOnce(&mut dyn Read) -> io::Result<LogFacts>,
) -> Result<LogFacts> {
    let log = diagnose(source)
        .with_context(|| format!("cannot read the log {name}; pass a text file"))?;
    Ok(LogFacts { name: name.to_owned(), ..log })
}
