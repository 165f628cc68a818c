//! `collect --anonymise`, and the mapping that it shares with `reveal`.

use std::{
    collections::BTreeSet,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::{
    options::StateArgs,
    output::{self, Mode},
};
use crate::{
    engine::{Catalog, Selection, assess},
    formats::program::Program,
    model::Facts,
    report::text::name_list,
    sources::snapshot::{
        self,
        anonymise::{Anonymiser, Mapping, Wishes},
    },
};

#[derive(clap::Args)]
#[command(next_help_heading = "Sharing")]
pub struct AnonymiseArgs {
    /// Replace names, domains and addresses. The mapping stays on this machine
    #[arg(long, alias = "anonymize")]
    pub anonymise: bool,
    /// Replace this word too
    #[arg(long, value_name = "WORD", value_delimiter = ',', requires = "anonymise", value_parser = parse_word)]
    hide: Vec<String>,
    /// Do not replace this word or address
    #[arg(long, value_name = "WORD", value_delimiter = ',', requires = "anonymise")]
    keep: Vec<String>,
    #[command(flatten)]
    pub mapping: MappingArgs,
}

#[derive(clap::Args)]
pub struct MappingArgs {
    /// The file of real names and their replacements [default: mapping.json in --state-dir]
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    #[command(flatten)]
    state: StateArgs,
}

fn parse_word(text: &str) -> Result<String> {
    ensure!(
        !text.is_empty() && text.chars().all(char::is_alphabetic),
        "give each word by itself, with only its letters"
    );
    Ok(text.to_lowercase())
}

impl MappingArgs {
    pub fn path(&self) -> Result<PathBuf> {
        self.mapping.clone().map_or_else(|| Ok(self.state.dir()?.join("mapping.json")), Ok)
    }

    /// `None` if there is none yet.
    pub fn read(&self) -> Result<Option<Mapping>> {
        let path = self.path()?;
        let mapping = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.map_err(Into::into).and_then(|text| Mapping::parse(&text)),
        };
        mapping.map(Some).with_context(|| format!("cannot use {}", path.display()))
    }

    fn write(&self, mapping: &Mapping) -> Result<()> {
        let path = self.path()?;
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| {
                output::write(&path, Mode::Private, |file| {
                    Ok(serde_json::to_writer_pretty(file, mapping)?)
                })
            })
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

impl AnonymiseArgs {
    /// The snapshot with other names, and what to tell the user about it.
    pub fn apply(
        &self,
        catalog: &Catalog,
        facts: &Facts,
        snapshot: &Value,
    ) -> Result<(Value, String)> {
        let own = catalog.entries().iter().map(|it| &it.remediation).filter(|it| it.file.is_some());
        let wishes = Wishes {
            keep: self.keep.iter().map(|it| it.to_lowercase()).collect(),
            hide: self.hide.iter().cloned().collect(),
            rules: own.flat_map(|it| [&it.id, &it.front_matter]).join("\n"),
        };
        let mut mapping = self.mapping.read()?.map_or_else(Mapping::new, Ok)?;
        let mut anonymiser = Anonymiser::new(facts, snapshot, &wishes, &mut mapping);
        let anonymous = anonymiser.value(snapshot);

        let before = results(catalog, facts, snapshot, |subject| anonymiser.text(subject))?;
        let after = results(catalog, facts, &anonymous, str::to_owned)
            .context("a word of the snapshot's own format was replaced; leave it out of --hide")?;
        let differing =
            before.symmetric_difference(&after).map(|(id, _)| id.as_str()).unique().collect_vec();
        ensure!(
            differing.is_empty(),
            "with other names, {} would give other findings, so nothing was written; pass --keep for the word that it depends on",
            name_list(differing)
        );

        let left = match anonymiser.words_left_in_hosts().iter().join(", ") {
            words if words.is_empty() => words,
            words => {
                format!(" These words of host names stay, unless you pass them to --hide: {words}.")
            }
        };
        self.mapping.write(&mapping)?;
        let remark = format!(
            "Names, domains and addresses are replaced, and the findings are the same.{left} Read it before you send it. \
             Keep {} to yourself: `{Program} reveal` puts the real names back with it.",
            self.mapping.path()?.display()
        );
        Ok((anonymous, remark))
    }
}

/// By check, each finding and each gap of a snapshot. Without a target, and with one.
fn results(
    catalog: &Catalog,
    facts: &Facts,
    snapshot: &Value,
    mut rename: impl FnMut(&str) -> String,
) -> Result<BTreeSet<(String, String)>> {
    let mut stored = snapshot::load(&snapshot.to_string(), Path::new("the snapshot"))?;
    let mut results = BTreeSet::new();
    for target in [None, facts.upgrade_to.or(facts.release())].into_iter().dedup() {
        stored.upgrade_to = target;
        let assessment = assess(catalog, &stored, &Selection::default());
        results.extend(assessment.findings.iter().map(|it| {
            let weight =
                (it.severity, it.confidence, it.blocks_upgrade, it.fix, it.caused_by.len());
            (it.id.clone(), format!("{target:?} {} {weight:?}", rename(&it.subject)))
        }));
        let gaps =
            assessment.not_checked.iter().flat_map(|gap| gap.ids.iter().map(|id| (id, gap.failed)));
        results.extend(
            gaps.map(|(id, failed)| (id.clone(), format!("{target:?} not checked {failed}"))),
        );
    }
    Ok(results)
}
