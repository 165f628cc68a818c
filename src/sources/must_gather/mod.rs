//! What `oc adm must-gather` or `oc adm inspect` wrote.

mod coverage;
mod etcd;
mod layout;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use jiff::Timestamp;

pub use self::layout::role_of;
use super::bundle::{
    Bundle, Placement, Role, Slot, alerts_in,
    files::{Content, Found},
    objects,
};
use crate::model::{
    Alerts, ClusterOperator, ClusterVersion, Declaration, InputKind, Intake, Kind, ReportedMember,
    Resource, Scope,
};

type Files = Vec<(Slot, Content)>;

pub struct MustGather {
    /// The folder that holds `cluster-scoped-resources`.
    root: PathBuf,
    files: Files,
    /// See [`is_whole`].
    is_whole: bool,
    began_at: Option<Timestamp>,
    alerts: Option<Content>,
    etcd_files: Vec<Content>,
}

impl Bundle for MustGather {
    fn kind(&self) -> InputKind {
        InputKind::MustGather
    }

    fn description(&self, name: &Path) -> String {
        let place = if self.root.as_os_str().is_empty() { name } else { &self.root };
        format!("as gathered in {}", place.display())
    }

    fn read_kind(&self, kind: &Declaration, scopes: &[Scope], intake: &mut Intake) {
        let files =
            self.files.iter().filter(|(slot, _)| slot.is_of(kind.id.resource)).collect_vec();
        files.iter().for_each(|(slot, file)| objects::add_file(slot, file, scopes, intake));
        for scope in scopes {
            match self.shortfall(kind, scope, files.iter().map(|(slot, _)| slot)) {
                Some(unread) => intake.mark_unread(unread),
                None => intake.mark_read(scope.clone()),
            }
        }
    }

    fn alerts(&self) -> Option<Alerts> {
        // The file is empty if no Prometheus answered, which says nothing about the rest.
        self.alerts
            .as_ref()
            .filter(|file| !file.text().is_ok_and(|it| it.is_empty()))
            .map(alerts_in)
    }

    fn etcd_members(&self) -> Vec<ReportedMember> {
        etcd::members_in(&self.etcd_files)
    }

    fn collected_at(&self) -> Option<Timestamp> {
        self.began_at
    }
}

impl MustGather {
    pub fn new(path: &Path, found: Vec<Found>) -> Result<Self> {
        let opened = Self::of_one_cluster(found);
        opened.with_context(|| format!("cannot read {} as a must-gather", path.display()))
    }

    pub fn is_among(found: &[Found]) -> bool {
        found.iter().any(|it| matches!(it.place.role, Role::Objects(_)))
    }

    fn of_one_cluster(found: Vec<Found>) -> Result<Self> {
        let mut roots: BTreeMap<PathBuf, Files> = BTreeMap::new();
        let (mut timestamps, mut alerts, mut etcd_files) =
            (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for Found { place: Placement { root, role, .. }, file } in found {
            match role {
                Role::Objects(slot) => roots.entry(root).or_default().push((slot, file)),
                Role::Alerts => drop(alerts.insert(root, file)),
                Role::Etcd => etcd_files.push(file),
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
        Ok(Self { alerts: alerts.remove(&root), root, files, is_whole, began_at, etcd_files })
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
    let operators = [false, true].map(|is_single| has(operator, is_single));
    operators.contains(&true)
        && (has(version, true) || (has(version, false) && operators.contains(&false)))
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
