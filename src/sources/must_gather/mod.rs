//! What `oc adm must-gather` or `oc adm inspect` wrote.

pub(super) mod files;
mod layout;
mod objects;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    convert::Infallible,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use jiff::Timestamp;

use self::{
    files::{Content, Found},
    layout::{Role, Slot},
};
use super::{
    hosts::roster::list_nodes_without_reading,
    objects::{fill, queries_for},
};
use crate::model::{
    Cluster, ClusterOperator, ClusterVersion, Cx, Facts, Kind, Need, Node, Query, Resource,
    SourceState,
};

type Files = Vec<(Slot, Content)>;

pub struct MustGather {
    /// The folder that holds `cluster-scoped-resources`.
    root: PathBuf,
    files: Files,
    /// See [`is_whole`].
    is_whole: bool,
    began_at: Option<Timestamp>,
}

impl MustGather {
    pub fn new(path: &Path, found: Vec<Found>) -> Result<Self> {
        let opened = Self::of_one_cluster(found);
        opened.with_context(|| format!("cannot read {} as a must-gather", path.display()))
    }

    /// `name` is the path that the user gave.
    pub fn facts(&self, name: &Path, needs: &BTreeSet<Need>) -> Facts {
        let mut facts = Facts::default();
        let place = if self.root.as_os_str().is_empty() { name } else { &self.root };
        facts.sources.api = SourceState::Read(format!("as gathered in {}", place.display()));
        facts.sources.inventory = SourceState::LeftOut("none was given (-i)".to_owned());
        facts.sources.snapshot = Some(name.display().to_string());
        facts.cluster.is_openshift_4 = true;
        self.read(
            &mut facts.cluster,
            [ClusterVersion::NEED.queries(), queries_for(needs, 4)].concat(),
        );
        facts.collected_at = self.began_at.unwrap_or_else(|| latest_time_in(facts.cx()));
        list_nodes_without_reading(&mut facts);
        facts
    }

    pub fn read(&self, cluster: &mut Cluster, queries: Vec<Query>) {
        let Ok(()) = fill(cluster, queries, |kind, scopes, intake| {
            self.read_kind(kind, scopes, intake);
            Ok::<_, Infallible>(())
        });
    }

    fn of_one_cluster(found: Vec<Found>) -> Result<Self> {
        let mut roots: BTreeMap<PathBuf, Files> = BTreeMap::new();
        let mut timestamps = BTreeMap::new();
        for Found { root, role, file } in found {
            match role {
                Role::Objects(slot) => roots.entry(root).or_default().push((slot, file)),
                Role::Timestamp => drop(timestamps.insert(root, file)),
            }
        }
        // One run has a folder for each image, side by side. The default image's is the fullest.
        let whole = roots.iter().filter(|(_, files)| has_version(files)).map(|(root, _)| root);
        if let Some((one, other)) = whole.unique_by(|root| root.parent()).next_tuple() {
            bail!("it holds more than one; pass {} or {}", one.display(), other.display());
        }
        let ids = roots.iter().filter_map(|(root, files)| Some((root, cluster_id(files)?)));
        if let Some(((one, _), (other, _))) = ids.unique_by(|(_, id)| id.clone()).next_tuple() {
            bail!("it holds two clusters; pass {} or {}", one.display(), other.display());
        }
        let fullest = roots
            .iter()
            .max_by_key(|(_, files)| (is_whole(files), has_version(files), files.len()));
        let root = fullest
            .context("it has no objects under cluster-scoped-resources/ or namespaces/")?
            .0
            .clone();
        let mut files = roots.remove(&root).unwrap_or_default();
        let is_whole = is_whole(&files);
        add_other_namespaces(&mut files, roots.into_values().flatten());
        files.sort_by(|a, b| a.1.path.cmp(&b.1.path));
        let began_at = root.ancestors().find_map(|folder| began_at(timestamps.get(folder)?));
        Ok(Self { root, files, is_whole, began_at })
    }
}

fn has_version(files: &Files) -> bool {
    files.iter().any(|(slot, _)| slot.is_of(&ClusterVersion::RESOURCE))
}

/// Whether `oc adm must-gather` wrote this, and not `oc adm inspect` of a few objects.
///
/// Inspecting one operator also writes the lists of ClusterVersions and ClusterOperators, beside the
/// operator's own file. A must-gather has a file for the ClusterVersion or, in older releases, no
/// list of operators.
fn is_whole(files: &Files) -> bool {
    let has = |resource: &Resource, is_single: bool| {
        files.iter().any(|(slot, _)| slot.is_of(resource) && slot.scope.name.is_some() == is_single)
    };
    let (version, operator) = (&ClusterVersion::RESOURCE, &ClusterOperator::RESOURCE);
    has(version, true) || (has(version, false) && !(has(operator, false) && has(operator, true)))
}

fn cluster_id(files: &Files) -> Option<String> {
    let mut versions = files.iter().filter(|(slot, _)| slot.is_of(&ClusterVersion::RESOURCE));
    versions.find_map(|(slot, file)| {
        let version = objects::objects_in(slot, file).ok()?.pop()?;
        Some(version["spec"]["clusterID"].as_str()?.to_owned())
    })
}

/// Other images, and `oc adm inspect`, gather namespaces that the default image does not.
fn add_other_namespaces(files: &mut Files, others: impl Iterator<Item = (Slot, Content)>) {
    let list_of = |slot: &Slot| (slot.resource.plural, slot.scope.namespace.clone());
    let present: HashSet<_> = files.iter().map(|(slot, _)| list_of(slot)).collect();
    let new = others
        .filter(|(slot, _)| slot.scope.namespace.is_some() && !present.contains(&list_of(slot)));
    files.extend(new.map(|(slot, file)| (Slot { implies_the_rest: false, ..slot }, file)));
}

/// The first of the times that Go has printed, as in `2024-05-01 12:00:00.5 +0200 CEST m=+0.1`.
fn began_at(file: &Content) -> Option<Timestamp> {
    let time = file.text().ok()?.split_whitespace().take(3).join(" ");
    Timestamp::strptime("%F %T%.f %z", time).ok()
}

/// With no timestamp file, a time that makes nothing look older than it was.
fn latest_time_in(cx: Cx) -> Timestamp {
    let heartbeats = cx.seen::<Node>().filter_map(|node| node.heartbeat);
    let changes =
        cx.seen::<ClusterOperator>().flat_map(|it| &it.conditions.0).filter_map(|it| it.since);
    heartbeats.chain(changes).max().unwrap_or_default()
}
