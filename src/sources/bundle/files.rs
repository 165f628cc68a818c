//! Picks the files that checks read out of a folder or an archive.
//!
//! `oc adm inspect` writes each pod twice: in its namespace's list, and in a file beside its logs.
//! The single files are picked only for a namespace that has no list.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{DirEntry, WalkDir};

use super::{Placement, Role, recognise};
use crate::sources::input::{MAX_FILES, MIB, read_at_most};

const MAX_FILE_SIZE: u64 = 64 * MIB;
const MAX_HELD: u64 = 512 * MIB;
/// It is held in place of a file that has nothing for a check.
const NO_OBJECTS: &str = "items: []";
/// Relative to a namespace's folder.
const POD_LIST: &str = "core/pods.yaml";

pub struct Found {
    pub place: Placement,
    pub file: Content,
}

pub struct Content {
    /// Within the folder or the archive.
    pub path: PathBuf,
    bytes: Bytes,
}

enum Bytes {
    OnDisk(PathBuf),
    Held(Vec<u8>),
    TooLarge,
}

impl Content {
    /// An editor on Windows may have added a byte-order mark, or made it UTF-16.
    pub fn text(&self) -> Result<String> {
        let bytes = match &self.bytes {
            Bytes::OnDisk(path) if path.metadata()?.len() <= MAX_FILE_SIZE => {
                Cow::Owned(fs::read(path)?)
            }
            Bytes::Held(bytes) => Cow::Borrowed(&bytes[..]),
            _ => bail!("it is larger than {} MiB", MAX_FILE_SIZE / MIB),
        };
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn memory(&self) -> u64 {
        let held = if let Bytes::Held(bytes) = &self.bytes { bytes.len() } else { 0 };
        (self.path.as_os_str().len() + held) as u64
    }
}

impl Found {
    /// `path` is relative to `folder`.
    pub fn on_disk(place: Placement, folder: &Path, path: PathBuf) -> Self {
        let bytes = Bytes::OnDisk(folder.join(&path));
        Self { place, file: Content { path, bytes } }
    }
}

pub fn in_folder(folder: &Path) -> Result<Vec<Found>> {
    let found = |path: PathBuf| Some(Found::on_disk(recognise(&path)?, folder, path));
    Ok(files_in(folder)?.into_iter().filter_map(found).collect())
}

/// All but the logs of pods. Links are not followed, so a mailed folder cannot reach other files.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<DirEntry>> {
    let is_skipped = move |entry: &DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_listed = |namespace: &Path| {
            folder.join(namespace).join(POD_LIST).symlink_metadata().is_ok_and(|it| it.is_file())
        };
        let holds_logs = namespace_of_pod_entry(path).is_some();
        entry.file_type().is_dir() && (holds_logs || namespace_of_pods(path).is_some_and(is_listed))
    };
    WalkDir::new(folder).into_iter().filter_entry(move |it| !is_skipped(it)).map(|entry| Ok(entry?))
}

/// Relative to `folder`.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for (count, entry) in walk(folder).enumerate() {
        let entry = entry?;
        ensure!(count < MAX_FILES, "it has more than {MAX_FILES} files; check the path");
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
    }
    Ok(files)
}

/// The files of an archive, which are held in memory because it is read only once.
#[derive(Default)]
pub struct HeldFiles {
    files: Vec<Found>,
    /// By the namespace's folder. They are dropped if its list comes later in the archive.
    single_pods: BTreeMap<PathBuf, Vec<Found>>,
    /// The folders of the namespaces whose list of pods has come.
    listed: BTreeSet<PathBuf>,
    memory: u64,
}

impl HeldFiles {
    /// Reads `content` only if a check needs the file.
    pub fn add(&mut self, path: &Path, size: u64, content: &mut dyn Read) -> Result<()> {
        let Some(place) = recognise(path) else {
            return Ok(());
        };
        let bytes = if size <= MAX_FILE_SIZE {
            let bytes = read_at_most(content, size)?
                .context("a file in it is longer than its header says; get a new copy")?;
            Bytes::Held(if has_nothing_to_check(&place.role, &bytes) {
                NO_OBJECTS.into()
            } else {
                bytes
            })
        } else {
            Bytes::TooLarge
        };
        self.hold(Found { place, file: Content { path: path.to_owned(), bytes } });
        ensure!(
            self.memory <= MAX_HELD,
            "its objects take more than {} MiB; unpack it and pass the folder",
            MAX_HELD / MIB
        );
        Ok(())
    }

    fn hold(&mut self, found: Found) {
        let path = &found.file.path;
        if let Some(namespace) = namespace_of_pod_list(path) {
            let dropped = self.single_pods.remove(namespace).unwrap_or_default();
            self.memory -= dropped.iter().map(|pod| pod.file.memory()).sum::<u64>();
            self.listed.insert(namespace.to_owned());
        }
        let files = match namespace_of_pod_entry(path) {
            Some(namespace) if self.listed.contains(namespace) => return,
            Some(namespace) => self.single_pods.entry(namespace.to_owned()).or_default(),
            None => &mut self.files,
        };
        self.memory += found.file.memory();
        files.push(found);
    }

    pub fn memory(&self) -> u64 {
        self.memory
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.single_pods.is_empty()
    }

    pub fn into_found(self) -> Vec<Found> {
        self.files.into_iter().chain(self.single_pods.into_values().flatten()).collect()
    }
}

fn has_nothing_to_check(role: &Role, bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    matches!(role, Role::Objects(slot) if slot.has_nothing_in(&text))
}

/// `namespaces/NS`, for `namespaces/NS/core/pods.yaml`.
fn namespace_of_pod_list(path: &Path) -> Option<&Path> {
    path.ancestors().nth(2).filter(|_| path.ends_with(POD_LIST))
}

/// `namespaces/NS`, for `namespaces/NS/pods`.
fn namespace_of_pods(path: &Path) -> Option<&Path> {
    let namespace = path.parent()?;
    (path.ends_with("pods") && namespace.parent()?.ends_with("namespaces")).then_some(namespace)
}

/// `namespaces/NS`, for `namespaces/NS/pods/POD/NAME`: the pod's file, or a container's logs.
fn namespace_of_pod_entry(path: &Path) -> Option<&Path> {
    namespace_of_pods(path.ancestors().nth(2)?)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    const LIST: &str = "a/namespaces/listed/core/pods.yaml";
    const LISTED_POD: &str = "a/namespaces/listed/pods/one/one.yaml";
    const SINGLE_POD: &str = "a/namespaces/other/pods/two/two.yaml";

    #[test]
    fn a_walk_reaches_the_pods_that_no_list_has_and_never_their_logs() {
        let folder = tempfile::tempdir().unwrap();
        let log = "a/namespaces/other/pods/two/dns/dns/logs/current.log";
        for path in [LIST, LISTED_POD, SINGLE_POD, log].map(|name| folder.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let files = files_in(folder.path()).unwrap().into_iter().sorted().collect_vec();
        assert_eq!(files, [LIST, SINGLE_POD].map(PathBuf::from));
    }

    #[test]
    fn an_archive_holds_only_the_pods_that_no_list_has_in_any_order() {
        for order in [LIST, LISTED_POD, SINGLE_POD].into_iter().permutations(3) {
            let mut held = HeldFiles::default();
            for path in order {
                let place = recognise(Path::new(LIST)).unwrap();
                let file = Content { path: path.into(), bytes: Bytes::Held(vec![0; 100]) };
                held.hold(Found { place, file });
            }
            assert_eq!(held.memory, (200 + LIST.len() + SINGLE_POD.len()) as u64);
            let paths = held.into_found().into_iter().map(|found| found.file.path).collect_vec();
            assert_eq!(paths, [LIST, SINGLE_POD].map(PathBuf::from));
        }
    }
}
