//! Puts the inventory files among the paths together, as one inventory.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use regex::Regex;

use super::{item::Item, left_out};
use crate::{
    formats::inventory::{self, Inventory, LoadError, Texts},
    model::{Facts, Input, InputKind, Need},
    sources::{Sources, hosts::roster::named_hosts, survey::record_inventory},
};

/// A `masters` group with a host, in INI or YAML. Of the parts of one inventory, one has it.
static LISTS_MASTERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(\[masters\].*\n(\s*[#;].*\n)*\s*\w|masters:\s*\n\s+hosts:\s*\n)")
        .expect("a valid pattern")
});

/// A file on disk goes by its absolute path, as with `-i`, so that its findings have the same subject.
#[derive(Default)]
pub struct InventoryFiles {
    sources: Texts,
    variables: Texts,
    origins: BTreeMap<PathBuf, Origin>,
}

struct Origin {
    /// The argument that led to the file.
    path: PathBuf,
    /// As the list of inputs has it.
    name: PathBuf,
}

impl InventoryFiles {
    pub fn add_source(&mut self, path: &Path, name: &Path, text: String) {
        // A folder often has both an archive and what was unpacked from it.
        if !self.sources.values().contains(&text) {
            let key = self.note(path, name);
            self.sources.insert(key, text);
        }
    }

    pub fn add_variables(&mut self, path: &Path, name: &Path, text: String) {
        let key = self.note(path, name);
        self.variables.insert(key, text);
    }

    fn note(&mut self, path: &Path, name: &Path) -> PathBuf {
        let absolute =
            std::path::absolute(name).ok().filter(|it| it.is_file() && name.starts_with(path));
        let key = absolute.unwrap_or_else(|| name.to_owned());
        self.origins.insert(key.clone(), Origin { path: path.to_owned(), name: name.to_owned() });
        key
    }

    pub fn of_openshift_3(&self) -> Option<&Path> {
        self.sources.iter().find(|(_, text)| text.contains("OSEv3")).map(|(path, _)| &**path)
    }

    fn ensure_one(&self) -> Result<()> {
        let whole = self.sources.iter().filter(|(_, text)| LISTS_MASTERS.is_match(text));
        if let Some((one, other)) = whole.map(|(path, _)| path.display()).next_tuple() {
            bail!(
                "{one} and {other} are two inventories; pass only one of them, with the other files"
            );
        }
        Ok(())
    }

    pub fn add_to(
        &self,
        facts: &mut Facts,
        needs: &BTreeSet<Need>,
        inputs: &mut Vec<Input>,
    ) -> Result<()> {
        self.ensure_one()?;
        let loaded = inventory::load_texts(&self.sources, &self.variables);
        let is_unused = |key: &&PathBuf| loaded.as_ref().is_ok_and(|it| !it.has_file(key));
        for origin in self.variables.keys().filter(is_unused).map(|key| &self.origins[key]) {
            for input in inputs.iter_mut().filter(|it| Path::new(&it.path) == origin.name) {
                input.description = "variables that no inventory beside them uses".to_owned();
                (input.read, input.failed) = (false, self.sources.is_empty());
            }
        }
        if self.sources.is_empty() {
            return Ok(());
        }
        inputs.extend(self.folders_not_given());

        let names = self.sources.keys().map(|path| path.display()).join(", ");
        facts.inventory_error = None;
        record(facts, names, needs, loaded)
    }

    /// Ansible would read these, so the findings may be wrong without them.
    fn folders_not_given(&self) -> impl Iterator<Item = Input> {
        let named = self.sources.keys().filter(|key| {
            let Origin { path, name } = &self.origins[*key];
            path == name && key.is_file()
        });
        let folders = named.flat_map(|key| inventory::folders(key)).unique();
        let is_given = |folder: &Path| self.variables.keys().any(|key| key.starts_with(folder));
        folders.filter(move |folder| folder.is_dir() && !is_given(folder)).map(|folder| {
            let reason = "the inventory's variables are outside the paths; pass this folder too";
            Input { kind: InputKind::Variables, ..Item::failed(&folder, reason).input }
        })
    }

    /// The arguments that are the inventory, for use as if `-i` had named them.
    pub fn named_paths(&self, inputs: &[Input]) -> Result<Vec<PathBuf>> {
        self.ensure_one()?;
        let mut paths = Vec::new();
        for (key, text) in &self.sources {
            let Origin { path, name } = &self.origins[key];
            // Ansible's rules would run a script in the folder, and follow a link out of it.
            let has_nothing_else = (inputs
                .iter()
                .filter(|it| Path::new(&it.path).starts_with(path)))
            .all(|it| it.read && matches!(it.kind, InputKind::Inventory | InputKind::Variables));
            let is_plain = key.is_file()
                && std::fs::read(key).is_ok_and(|it| String::from_utf8_lossy(&it) == *text);
            ensure!(
                has_nothing_else && is_plain,
                "the inventory {} is packed, piped or among other files, so its hosts are not contacted; pass it with -i, or leave out --kubeconfig, --context and --master",
                name.display()
            );
            paths.push(std::path::absolute(path)?);
        }
        Ok(paths.into_iter().unique().collect())
    }
}

/// Adds the inventory and its hosts, none of which is contacted.
pub fn record(
    facts: &mut Facts,
    names: String,
    needs: &BTreeSet<Need>,
    loaded: Result<Inventory, LoadError>,
) -> Result<()> {
    let routes = record_inventory(facts, names, needs, loaded, Inventory::own_connections)?;
    let known: HashSet<_> = facts.hosts().iter().map(|host| host.name.clone()).collect();
    let named = named_hosts(&Sources::default(), facts.inventory.known(), routes).into_iter();
    let new = named.map(|it| it.host).filter(|host| !known.contains(&host.name));
    facts.hosts_mut().extend(new.map(left_out));
    Ok(())
}
