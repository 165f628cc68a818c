//! Which files of a folder or an archive belong to a must-gather or an Insights archive.
//!
//! These are told by their paths, so that gigabytes of pod logs are never opened.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use itertools::Itertools;

use super::item::{Content, Item};
use crate::{
    model::InputKind,
    sources::{
        bundle::{Layout, Placement, Role, files::Found},
        saved,
    },
};

/// An archive may have these before the first file that shows where its must-gather is.
const OWN_FOLDERS: [&str; 6] = [
    "cluster-scoped-resources",
    "host_service_logs",
    "audit_logs",
    "network_logs",
    "pod_network_connectivity_check",
    "static-pods",
];
/// What `oc` writes at the top, and in the folder above it.
const OWN_FILES: [&str; 9] = [
    "aggregated-discovery-api.yaml",
    "aggregated-discovery-apis.yaml",
    "camgi.html",
    "event-filter.html",
    "gather.logs",
    "must-gather.log",
    "must-gather.logs",
    "timestamp",
    "version",
];

/// The top folders of the bundles.
#[derive(Default)]
pub struct Roots(BTreeSet<PathBuf>);

impl Roots {
    /// Returns whether this shows a new one.
    pub fn note(&mut self, place: &Placement) -> bool {
        place.layout != Layout::OcOutput
            && matches!(place.role, Role::Objects(_))
            && !self.0.contains(&place.root)
            && self.0.insert(place.root.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A file that someone put into the top folder is not the bundle's own.
    pub fn own(&self, path: &Path) -> bool {
        let is_own_name = OWN_FILES.iter().any(|name| path.ends_with(name));
        // Each image of a run has a folder that is named after its digest.
        let is_of_image =
            || path.parent().is_some_and(|it| it.to_string_lossy().contains("sha256"));
        !self.is_empty()
            && (is_own_name
                || path.ancestors().skip(2).any(|folder| self.0.contains(folder))
                || is_of_image())
    }
}

pub fn is_laid_out_as_must_gather(path: &Path) -> bool {
    let parts = path.iter().collect_vec();
    parts.iter().rev().skip(1).any(|part| OWN_FOLDERS.iter().any(|name| part == name))
        || parts.windows(4).any(|parts| parts[0] == "namespaces" && parts[2] == "pods")
}

/// `name` is the folder or the archive that has the files.
pub fn items(name: &Path, roots: &Roots, mut found: Vec<Found>) -> Result<Vec<Item>> {
    let is_stray = |it: &mut Found| roots.is_empty() && it.place.layout != Layout::OcOutput;
    let stray = found.extract_if(.., is_stray).map(|it| stray(&name.join(it.file.path)));
    let mut items = stray.collect_vec();
    if !found.is_empty() {
        let bundles = saved::bundles_in(name, found)?.into_iter();
        items.extend(bundles.map(|it| Item::read(name, Content::Saved(it))));
    }
    Ok(items)
}

pub fn stray(name: &Path) -> Item {
    let reason = "a part of a must-gather whose objects are missing; pass the file by itself";
    Item::unread(name, InputKind::Other, reason)
}
