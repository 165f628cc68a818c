//! `--contexts` and `--fleet`: the options that name several clusters.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use glob::Pattern;
use itertools::Itertools;

use super::{SourceArgs, SshArgs};
use crate::{access::KubeconfigFiles, report::text::name_list};

const OF_ONE_CLUSTER: [&str; 9] =
    ["paths", "context", "inventory", "master", "log", "from", "demo", "release", "limit"];
/// Each live cluster mostly waits, and holds a few file descriptors.
const MOST_CONTEXTS_AT_ONCE: usize = 100;
/// Each `ssh` is a process, and many clusters are read at once.
const FORKS: u16 = 5;
/// Files with these endings describe the folder, or are reports about it.
const NOTES: [&str; 7] = [".csv", ".html", ".md", ".prom", ".sha256", ".toml", ".tsv"];
const BUNDLES: [&str; 7] = [".tar.gz", ".tar.xz", ".tar", ".tgz", ".txz", ".zip", ".json"];

#[derive(clap::Args)]
#[command(next_help_heading = "Fleet")]
pub struct FleetArgs {
    /// Scan each context of the kubeconfig whose name matches, such as 'prod-*'
    #[arg(long, value_name = "GLOB", value_delimiter = ',', conflicts_with_all = OF_ONE_CLUSTER, conflicts_with_all = ["offline", "no_api"])]
    contexts: Vec<Pattern>,
    /// Scan each folder, archive or file in this folder as a cluster of its own
    #[arg(long, value_name = "DIR", conflicts_with_all = OF_ONE_CLUSTER, conflicts_with_all = ["contexts", "kubeconfig"])]
    fleet: Option<PathBuf>,
}

impl FleetArgs {
    pub fn is_given(&self) -> bool {
        self.fleet.is_some() || !self.contexts.is_empty()
    }

    /// Whether a cluster of this name would be scanned, if there were one.
    pub fn would_include(&self, name: &str) -> bool {
        self.fleet.is_some() || self.contexts.iter().any(|glob| glob.matches(name))
    }

    /// Reading files takes a processor for each cluster.
    pub fn at_once(&self) -> usize {
        if self.fleet.is_some() { rayon::current_num_threads() } else { MOST_CONTEXTS_AT_ONCE }
    }

    /// Each cluster's name, and the options that name it alone.
    pub fn members(&self, shared: &SourceArgs) -> Result<Vec<(String, SourceArgs)>> {
        let ssh = SshArgs { forks: shared.ssh.forks.or(Some(FORKS)), ..shared.ssh.clone() };
        let shared = SourceArgs { ssh, is_one_of_several: true, ..shared.clone() };
        Ok(match &self.fleet {
            Some(folder) => (bundles_in(folder)?.into_iter())
                .map(|(name, path)| (name, SourceArgs { paths: vec![path], ..shared.clone() }))
                .collect(),
            None => (self.contexts_of(&shared)?.into_iter())
                .map(|name| (name.clone(), SourceArgs { context: Some(name), ..shared.clone() }))
                .collect(),
        })
    }

    /// `oc project` adds a context for each project, so one of each cluster and user is taken.
    fn contexts_of(&self, sources: &SourceArgs) -> Result<Vec<String>> {
        let paths = sources.kubeconfig_paths()?;
        ensure!(!paths.is_empty(), "--contexts needs a kubeconfig; pass --kubeconfig");
        let mut all = KubeconfigFiles { paths, context: None }.contexts()?;
        all.sort();
        for glob in &self.contexts {
            ensure!(
                all.iter().any(|(name, _)| glob.matches(name)),
                "no context matches {glob}; the kubeconfig has: {}",
                name_list(all.iter().map(|(name, _)| name.as_str()))
            );
        }
        all.retain(|(name, _)| self.contexts.iter().any(|glob| glob.matches(name)));
        Ok(all.into_iter().unique_by(|(_, login)| login.clone()).map(|(name, _)| name).collect())
    }
}

/// A cluster is named after its file, without the ending unless two would then have one name.
fn bundles_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let list = || {
        fs::read_dir(folder)?
            .map_ok(|it| (it.file_name().to_string_lossy().into_owned(), it.path()))
            .try_collect()
    };
    let mut all: Vec<(String, PathBuf)> =
        list().with_context(|| format!("cannot list the fleet in {}", folder.display()))?;
    all.retain(|(name, path)| {
        let name = name.to_lowercase();
        let is_note = name.starts_with("readme") || NOTES.iter().any(|it| name.ends_with(it));
        !name.starts_with('.') && name != "__macosx" && (path.is_dir() || !is_note)
    });
    ensure!(
        !all.is_empty(),
        "{} has no clusters; put a must-gather, snapshot or folder for each into it",
        folder.display()
    );
    let stem =
        |name: &str| BUNDLES.iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name).to_owned();
    let uses = all.iter().counts_by(|(name, _)| stem(name));
    let named = all
        .into_iter()
        .map(|(name, path)| (if uses[&stem(&name)] == 1 { stem(&name) } else { name }, path));
    Ok(named.sorted().collect())
}
