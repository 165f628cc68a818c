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
    model::{Facts, InputKind, Need},
};

/// A source that is open, and whose objects are not read yet.
pub(super) enum Saved {
    Snapshot(Box<Facts>),
    Bundle { name: PathBuf, bundle: Box<dyn Bundle> },
}

struct Reading {
    facts: Facts,
    /// `None` for a snapshot, which has no more to read.
    bundle: Option<Box<dyn Bundle>>,
    /// It does not say when it was made, and counts as the newest.
    is_addition: bool,
}

impl Saved {
    pub fn bundle(name: &Path, bundle: impl Bundle + 'static) -> Self {
        Self::Bundle { name: name.to_owned(), bundle: Box::new(bundle) }
    }

    pub fn kind(&self) -> InputKind {
        match self {
            Self::Snapshot(_) => InputKind::Snapshot,
            Self::Bundle { bundle, .. } => bundle.kind(),
        }
    }

    fn major(&self) -> Option<u16> {
        match self {
            Self::Snapshot(facts) => facts.releases_at_stake().map(|it| it.first.major()),
            Self::Bundle { bundle, .. } => bundle.major(),
        }
    }

    fn read(self, needs: &BTreeSet<Need>, usual_major: u16) -> Reading {
        let is_addition = self.kind() == InputKind::OcOutput;
        match self {
            Self::Snapshot(facts) => Reading { facts: *facts, bundle: None, is_addition },
            Self::Bundle { name, bundle } => {
                let facts = bundle.facts(&name, needs, bundle.major().unwrap_or(usual_major));
                Reading { facts, bundle: Some(bundle), is_addition }
            }
        }
    }
}

pub fn load(paths: &[PathBuf], needs: &BTreeSet<Need>) -> Result<Facts> {
    add_up(open_all(paths)?, needs, None)
}

pub(super) fn open_all(paths: &[PathBuf]) -> Result<Vec<Saved>> {
    paths.iter().unique().map(|path| open(path)).flatten_ok().try_collect()
}

/// Output of `oc` that does not show its major release has that of the others, or `major`, or 4.
pub(super) fn add_up(all: Vec<Saved>, needs: &BTreeSet<Need>, major: Option<u16>) -> Result<Facts> {
    let major = all.iter().find_map(Saved::major).or(major).unwrap_or(4);
    let mut all = all.into_iter().map(|it| it.read(needs, major)).collect_vec();
    if all.len() > 1 {
        // An object of one source may refer to one that only another source has.
        let references =
            all.iter().flat_map(|it| it.facts.cluster.objects.references()).collect_vec();
        for Reading { facts, bundle, .. } in &mut all {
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

fn open(path: &Path) -> Result<Vec<Saved>> {
    let what = format_args!("read {}", path.display());
    let text = match trace::timed(what, || Input::open(path), trace::ok_or_failed)? {
        Input::Files(found) => return bundles_in(path, found),
        Input::Text(text) => text,
    };
    Ok(vec![match snapshot::load(&text, path) {
        Ok(facts) => Saved::Snapshot(Box::new(facts)),
        Err(error) if text.contains("ocp_fix_snapshot") => return Err(error),
        Err(error) => Saved::bundle(path, OcOutput::of_text(path, &text)?.ok_or(error)?),
    }])
}

/// `path` is the folder or the archive that has the files.
pub(super) fn bundles_in(path: &Path, mut found: Vec<Found>) -> Result<Vec<Saved>> {
    let mut take =
        |layout| found.extract_if(.., |it: &mut Found| it.place.layout == layout).collect_vec();
    let (insights, output) = (Insights::new(path, take(Layout::Insights))?, take(Layout::OcOutput));
    let mut saved = Vec::from_iter(insights.map(|it| Saved::bundle(path, it)));
    if !output.is_empty() {
        saved.push(Saved::bundle(path, OcOutput::of_files(output)?));
    }
    if saved.is_empty() || MustGather::is_among(&found) {
        saved.push(Saved::bundle(path, MustGather::new(path, found)?));
    }
    Ok(saved)
}
