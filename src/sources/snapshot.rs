//! Facts in a file: indented JSON that a customer can read before mailing it.

use std::{
    fs,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{formats::program::Program, model::Facts};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 1 << 30;
const DEMO: &str = include_str!("../../demo/snapshot.json");

#[derive(Serialize, Deserialize)]
struct Snapshot<F> {
    ocp_fix_snapshot: u32,
    facts: F,
}

pub fn save(facts: &Facts, path: &Path) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = BufWriter::new(fs::File::create(path)?);
        serde_json::to_writer_pretty(&mut file, &Snapshot { ocp_fix_snapshot: FORMAT, facts })?;
        file.write_all(b"\n")?;
        Ok(file.flush()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub fn load(path: &Path) -> Result<Facts> {
    let name = path.display().to_string();
    let is_too_large = fs::metadata(path).is_ok_and(|file| file.len() > MAX_BYTES);
    ensure!(!is_too_large, "{name} is larger than 1 GiB, which no snapshot is; check the path");
    let bytes = fs::read(path).with_context(|| format!("cannot read the snapshot {name}"))?;
    // A mail program or an editor on Windows may have added a byte-order mark, or made it UTF-16.
    parse(&encoding_rs::UTF_8.decode(&bytes).0, name)
}

pub fn demo() -> Result<Facts> {
    parse(DEMO, "the demo, captured from the test lab".to_owned())
}

fn parse(text: &str, name: String) -> Result<Facts> {
    let damaged = |error: serde_json::Error| {
        anyhow::anyhow!(
            "{name} is not a snapshot, or is damaged at line {}; make one with `{Program} collect --file FILE`, or pass a must-gather as a folder or a .tar.gz",
            error.line()
        )
    };
    let format = serde_json::from_str::<Snapshot<serde::de::IgnoredAny>>(text)
        .map_err(damaged)?
        .ocp_fix_snapshot;
    ensure!(
        format <= FORMAT,
        "{name} is a snapshot of format {format}, and this ocp-fix reads up to {FORMAT}; use a newer ocp-fix"
    );
    let mut facts = serde_json::from_str::<Snapshot<Facts>>(text).map_err(damaged)?.facts;
    facts.sources.snapshot = Some(name);
    Ok(facts)
}
