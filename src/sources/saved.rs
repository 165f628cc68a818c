//! Reads the paths of `--from`, and adds them up to one picture of the cluster.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use itertools::Itertools;

use super::{input::Input, must_gather::MustGather, snapshot};
use crate::{
    formats::trace,
    model::{Facts, Need},
};

pub fn load(paths: &[PathBuf], needs: &BTreeSet<Need>) -> Result<Facts> {
    let mut all: Vec<_> = paths.iter().unique().map(|path| open(path, needs)).try_collect()?;
    if all.len() > 1 {
        // An object of one source may refer to one that only another source has.
        let references =
            all.iter().flat_map(|(facts, _)| facts.cluster.objects.references()).collect_vec();
        for (facts, gather) in &mut all {
            gather.iter().for_each(|gather| gather.read(&mut facts.cluster, references.clone()));
            facts.note_origins();
        }
    }
    let mut all = all.into_iter().map(|(facts, _)| facts).sorted_by_key(|facts| facts.collected_at);
    let oldest = all.next().context("--from names no path")?;
    all.try_fold(oldest, Facts::merge)
}

fn open(path: &Path, needs: &BTreeSet<Need>) -> Result<(Facts, Option<MustGather>)> {
    let what = format_args!("read {}", path.display());
    Ok(match trace::timed(what, || Input::open(path), trace::ok_or_failed)? {
        Input::Snapshot(text) => (snapshot::load(&text, path)?, None),
        Input::MustGather(found) => {
            let gather = MustGather::new(path, found)?;
            (gather.facts(path, needs), Some(gather))
        }
    })
}
