//! Facts in a file: indented JSON that a customer can read before mailing it.

pub mod anonymise;
mod format_1;

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    formats::{mask, program::Program},
    model::Facts,
};

const FORMAT: u32 = 2;
const DEMO: &str = include_str!("../../../demo/snapshot.json");

#[derive(Serialize, Deserialize)]
struct Snapshot<F> {
    ocp_fix_snapshot: u32,
    facts: F,
}

pub fn of(facts: &Facts) -> Result<serde_json::Value> {
    let mut snapshot = serde_json::to_value(Snapshot { ocp_fix_snapshot: FORMAT, facts })?;
    // Each source masks what it quotes. This catches what one forgets.
    mask::document(&mut snapshot);
    Ok(snapshot)
}

pub fn load(text: &str, path: &Path) -> Result<Facts> {
    parse(text, path.display().to_string())
}

pub fn demo() -> Result<Facts> {
    parse(DEMO, "the demo, captured from the test lab".to_owned())
}

fn parse(text: &str, name: String) -> Result<Facts> {
    let damaged = |error: serde_json::Error| {
        anyhow::anyhow!(
            "{name} is not a snapshot, or is damaged at line {}; make one with `{Program} collect --file FILE`, or pass a must-gather, an Insights archive or the output of `oc get -o json`",
            error.line()
        )
    };
    // A newer format may not parse as facts, and it still has to be refused by its number.
    let parsed = serde_json::from_str::<Snapshot<Facts>>(text);
    let format = match &parsed {
        Ok(snapshot) => snapshot.ocp_fix_snapshot,
        Err(_) => {
            serde_json::from_str::<Snapshot<IgnoredAny>>(text).map_err(damaged)?.ocp_fix_snapshot
        }
    };
    ensure!(
        format <= FORMAT,
        "{name} is a snapshot of format {format}, and this ocp-fix reads up to {FORMAT}; use a newer ocp-fix"
    );
    let mut facts = parsed.map_err(damaged)?.facts;
    if format <= 1 {
        let old = serde_json::from_str::<Snapshot<format_1::Facts>>(text).map_err(damaged)?;
        old.facts.migrate_into(&mut facts.cluster);
    }
    // What `collect` failed to read is still missing. The rest is now this snapshot.
    facts.inputs.retain(|input| input.failed);
    facts.sources.snapshot = Some(name);
    Ok(facts)
}
