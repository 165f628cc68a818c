//! Reads the paths of `--from`, and adds them up to one picture of the cluster.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{
    bundle::{Bundle, Layout, files::Found},
    input::Input,
    insights::Insights,
    must_gather::MustGather,
    oc_output::OcOutput,
    snapshot,
};
use crate::{
    formats::trace,
    model::{Facts, Need},
};

struct Saved {
    facts: Facts,
    /// `None` for a snapshot, which has no more to read.
    bundle: Option<Box<dyn Bundle>>,
    /// It does not say when it was made, and counts as the newest.
    is_addition: bool,
}

pub fn load(paths: &[PathBuf], needs: &BTreeSet<Need>) -> Result<Facts> {
    let mut all: Vec<Saved> =
        paths.iter().unique().map(|path| open(path, needs)).flatten_ok().try_collect()?;
    if all.len() > 1 {
        // An object of one source may refer to one that only another source has.
        let references =
            all.iter().flat_map(|it| it.facts.cluster.objects.references()).collect_vec();
        for Saved { facts, bundle, .. } in &mut all {
            bundle.iter().for_each(|bundle| bundle.read(&mut facts.cluster, references.clone()));
            facts.note_origins();
        }
    }
    let dated = all.iter().filter(|it| !it.is_addition).map(|it| it.facts.collected_at);
    let newest = dated.max().unwrap_or_else(jiff::Timestamp::now);
    all.iter_mut().filter(|it| it.is_addition).for_each(|it| it.facts.collected_at = newest);
    all.sort_by_key(|it| (it.facts.collected_at, it.is_addition));
    let mut all = all.into_iter().map(|it| it.facts);
    let oldest = all.next().context("--from names no path")?;
    all.try_fold(oldest, Facts::merge)
}

fn open(path: &Path, needs: &BTreeSet<Need>) -> Result<Vec<Saved>> {
    let read = |bundle: Box<dyn Bundle>, is_addition| Saved {
        facts: bundle.facts(path, needs),
        bundle: Some(bundle),
        is_addition,
    };
    let what = format_args!("read {}", path.display());
    let mut found = match trace::timed(what, || Input::open(path), trace::ok_or_failed)? {
        Input::Files(found) => found,
        Input::Text(text) => {
            return match snapshot::load(&text, path) {
                Ok(facts) => Ok(vec![Saved { facts, bundle: None, is_addition: false }]),
                Err(error) if text.contains("ocp_fix_snapshot") => Err(error),
                Err(error) => {
                    Ok(vec![read(Box::new(OcOutput::of_text(path, &text)?.ok_or(error)?), true)])
                }
            };
        }
    };
    let mut take =
        |layout| found.extract_if(.., |it: &mut Found| it.place.layout == layout).collect_vec();
    let (insights, output) = (Insights::new(path, take(Layout::Insights))?, take(Layout::OcOutput));
    let mut saved = Vec::from_iter(insights.map(|it| read(Box::new(it), false)));
    if !output.is_empty() {
        saved.push(read(Box::new(OcOutput::of_files(output)?), true));
    }
    if saved.is_empty() || MustGather::is_among(&found) {
        saved.push(read(Box::new(MustGather::new(path, found)?), false));
    }
    Ok(saved)
}
