//! Reads a report that `scan -o json` has written.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;

use crate::{
    engine::change::Recorded,
    formats::{pattern, program::Program},
};

const MAX_BYTES: u64 = 1 << 30;
/// Any of them may come first, since other programs put keys in another order.
const KEYS: &str = "schema inputs complete stuck_update cluster clusters collected_at sources checked \
    findings accepted unmatched_acceptances not_checked upgrade selection state";

pub enum StoredReport {
    OfOne(Box<Recorded>),
    /// By name, each cluster that could be read.
    OfFleet(BTreeMap<String, Recorded>),
}

#[derive(Deserialize)]
struct Member {
    name: String,
    report: Option<Recorded>,
}

impl StoredReport {
    /// `None` for anything that does not start as a report does.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if path.is_dir() {
            return Ok(None);
        }
        let read = || {
            let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
            let (mut reader, mut text) = (BufReader::new(decoder), Vec::new());
            (&mut reader).take(256).read_to_end(&mut text)?;
            if !starts_as_report(&String::from_utf8_lossy(&text)) {
                return Ok(None);
            }
            reader.take(MAX_BYTES).read_to_end(&mut text)?;
            Self::parse(&text).map(Some).map_err(|_| {
                anyhow::anyhow!(
                    "it is damaged, has other text around its JSON, or is no report of a scan; make one with `{Program} scan -o json`"
                )
            })
        };
        let report: Result<_> = read();
        report.with_context(|| format!("cannot read {}", path.display()))
    }

    fn parse(text: &[u8]) -> serde_json::Result<Self> {
        let mut document: serde_json::Value = serde_json::from_slice(text)?;
        Ok(match document.get_mut("clusters") {
            Some(clusters) => {
                let members = Vec::<Member>::deserialize(clusters.take())?.into_iter();
                Self::OfFleet(members.filter_map(|it| Some((it.name, it.report?))).collect())
            }
            None => Self::OfOne(serde_json::from_value(document)?),
        })
    }
}

/// Also true below a comment or a Markdown fence, so that such a report is not taken for a log.
fn starts_as_report(head: &str) -> bool {
    let first_key = pattern!(r#"(?:^\s*|\n)\{\s*"(\w+)"\s*:"#).captures(head);
    first_key.is_some_and(|found| KEYS.split(' ').any(|key| *key == found[1]))
}
