//! What `oc adm must-gather` wrote, as a read-only API for the same collectors as a live cluster's.

pub(super) mod files;
mod layout;
mod request;
mod serve;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use jiff::Timestamp;

use self::{
    files::{Content, Found},
    layout::{Role, Slot},
};
use super::Site;
use crate::model::{Facts, Need};

pub struct MustGather {
    /// The folder that holds `cluster-scoped-resources`.
    root: PathBuf,
    files: Vec<(Slot, Content)>,
    began_at: Option<Timestamp>,
    /// What was answered only in part, by its subject in `not_checked`.
    caveats: Mutex<BTreeMap<String, String>>,
}

impl MustGather {
    pub fn new(path: &Path, found: Vec<Found>) -> Result<Self> {
        let opened = Self::of_one_cluster(found);
        opened.with_context(|| format!("cannot read {} as a must-gather", path.display()))
    }

    /// `site` has no sources of its own.
    pub fn survey(self, name: &Path, site: Site, needs: &BTreeSet<Need>) -> Result<Facts> {
        let this = Arc::new(self);
        let place = if this.root.as_os_str().is_empty() { name } else { &this.root };
        let description = format!("as gathered in {}", place.display());
        let mut facts = site.with_api(this.clone(), description).survey(needs)?;
        facts.collected_at = this.began_at.unwrap_or_else(|| last_sign_of_life(&facts));
        facts.sources.snapshot = Some(name.display().to_string());
        facts.cluster.caveats = this.caveats.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok(facts)
    }

    fn of_one_cluster(found: Vec<Found>) -> Result<Self> {
        let mut roots: BTreeMap<PathBuf, Vec<(Slot, Content)>> = BTreeMap::new();
        let mut timestamps = BTreeMap::new();
        for Found { root, role, file } in found {
            match role {
                Role::Objects(slot) => roots.entry(root).or_default().push((slot, file)),
                Role::Timestamp => drop(timestamps.insert(root, file)),
            }
        }
        let has_version = |files: &[(Slot, Content)]| {
            files.iter().any(|(slot, _)| slot.kind.resource == "clusterversions")
        };
        // One run has a folder for each image, side by side. The default image's is the fullest.
        let whole = roots.iter().filter(|(_, files)| has_version(files)).map(|(root, _)| root);
        if let Some((one, other)) = whole.unique_by(|root| root.parent()).next_tuple() {
            bail!("it holds more than one; pass {} or {}", one.display(), other.display());
        }
        let (root, mut files) = roots
            .into_iter()
            .max_by_key(|(_, files)| (has_version(files), files.len()))
            .context("it has no objects under cluster-scoped-resources/ or namespaces/")?;
        files.sort_by(|a, b| a.1.path.cmp(&b.1.path));
        let began_at = root.ancestors().find_map(|folder| began_at(timestamps.get(folder)?));
        Ok(Self { root, files, began_at, caveats: Mutex::default() })
    }
}

/// The first of the times that Go has printed, as in `2024-05-01 12:00:00.5 +0200 CEST m=+0.1`.
fn began_at(file: &Content) -> Option<Timestamp> {
    let time = file.text().ok()?.split_whitespace().take(3).join(" ");
    Timestamp::strptime("%F %T%.f %z", time).ok()
}

/// With no timestamp file, a time that makes nothing look older than it was.
fn last_sign_of_life(facts: &Facts) -> Timestamp {
    let heartbeats = facts.cluster.all_nodes().filter_map(|node| node.heartbeat);
    let operators = facts.platform().into_iter().flat_map(|platform| platform.all_operators());
    let changes = operators.flat_map(|it| &it.conditions.0).filter_map(|it| it.since);
    heartbeats.chain(changes).max().unwrap_or_default()
}
