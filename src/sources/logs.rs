//! Opens the files of `--log`.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result};

use crate::model::LogFacts;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Streams the log through `diagnose`, which keeps only what it finds.
pub fn read(
    path: &Path,
    diagnose: impl FnOnce(Box<dyn Read>) -> io::Result<LogFacts>,
) -> Result<LogFacts> {
    let (name, source): (_, Box<dyn Read>) = if path == Path::new(STDIN) {
        ("stdin".to_owned(), Box::new(io::stdin().lock()))
    } else {
        let name = path.display().to_string();
        let file = File::open(path)
            .with_context(|| format!("cannot open the log {name}; check the path"))?;
        (name, Box::new(file))
    };
    let log = diagnose(source)
        .with_context(|| format!("cannot read the log {name}; pass a text file"))?;
    Ok(LogFacts { name, ..log })
}
