//! The files that the options lead to, so that no output replaces one.

use std::{
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{DEFAULT_INVENTORY, SourceArgs};
use crate::{access::KubeconfigFiles, formats::inventory, sources::logs::STDIN};

impl SourceArgs {
    /// The files and folders that these options, or their defaults, name.
    pub fn paths(&self) -> Vec<PathBuf> {
        let logs = self.log.iter().map(|path| on_disk(path));
        logs.chain(self.inventory_paths())
            .chain(self.inventory_folders())
            .chain(self.kubeconfigs())
            .chain(self.from.iter().chain(&self.ssh.ssh_key).cloned())
            .collect()
    }

    /// Each PATH, and every file in those that are folders.
    pub fn given_files(&self) -> impl Iterator<Item = PathBuf> {
        let walks = self.paths.iter().filter(|path| path.is_dir()).flat_map(WalkDir::new);
        let in_folders = walks.flatten().map(|entry| entry.into_path());
        self.paths.iter().map(|path| on_disk(path)).chain(in_folders)
    }

    /// The keys, certificates and settings that the kubeconfig and the inventory lead to.
    pub fn referenced_files(&self) -> Vec<PathBuf> {
        if self.has_only_paths() {
            return Vec::new();
        }
        let paths = self.kubeconfigs();
        let mut files = KubeconfigFiles { paths, context: None }.referenced_files();
        files.extend(inventory::config_file());
        // A pipe can be read only once, and that is for the scan.
        let mut inventories = self.inventory_paths();
        inventories.retain(|path| path.is_file() || path.is_dir());
        let given = self.paths.iter().filter(|path| has_no_program(path));
        for paths in given.map(std::slice::from_ref).chain([&inventories[..]]) {
            let connections = inventory::load(paths).and_then(|it| it.connections());
            files.extend(connections.into_iter().flatten().filter_map(|(_, it)| it.key_file));
        }
        files
    }

    /// The folders whose files make up the inventory.
    pub fn inventory_folders(&self) -> Vec<PathBuf> {
        // Any PATH may be an inventory, or a folder that has one.
        let given =
            self.paths.iter().map(|it| if it.is_dir() { it.join("hosts") } else { it.clone() });
        self.inventory_paths()
            .into_iter()
            .chain(given)
            .flat_map(|it| inventory::folders(&it))
            .collect()
    }

    fn kubeconfigs(&self) -> Vec<PathBuf> {
        self.kubeconfig_paths().ok().filter(|_| !self.has_only_paths()).unwrap_or_default()
    }

    fn inventory_paths(&self) -> Vec<PathBuf> {
        if self.names_a_cluster() || self.has_paths() {
            self.inventory.clone()
        } else {
            vec![DEFAULT_INVENTORY.into()]
        }
    }
}

/// Whether it can be loaded as an inventory without running anything or emptying a pipe.
fn has_no_program(path: &Path) -> bool {
    WalkDir::new(path).into_iter().all(|entry| {
        let about = entry.ok().and_then(|entry| std::fs::symlink_metadata(entry.path()).ok());
        about.is_some_and(|it| it.is_dir() || it.is_file() && it.permissions().mode() & 0o111 == 0)
    })
}

fn on_disk(path: &Path) -> PathBuf {
    if path == Path::new(STDIN) { "/dev/stdin".into() } else { path.to_owned() }
}
