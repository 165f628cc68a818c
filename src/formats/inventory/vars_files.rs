//! The `group_vars` and `host_vars` folders beside an inventory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{
    LoadError, Scope,
    error::Flaw,
    load::{is_vaulted, read_text, refuse_binary, visible_names},
    model::{Content, Inventory, Variables, VarsFile},
    tree,
};
use crate::formats::yaml::{self, Node};

/// Ansible takes the first of these that exists.
const ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// Where the folders are: on disk, or in memory.
pub trait Files {
    fn is_file(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// Sorted, without hidden ones.
    fn names(&self, folder: &Path, depth: usize) -> Result<Vec<String>, LoadError>;
    fn text(&self, path: &Path) -> Result<String, LoadError>;
}

pub struct Disk;

impl Files for Disk {
    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn names(&self, folder: &Path, depth: usize) -> Result<Vec<String>, LoadError> {
        visible_names(folder, depth)
    }

    fn text(&self, path: &Path) -> Result<String, LoadError> {
        read_text(path)
    }
}

pub fn read(
    inventory: &mut Inventory,
    source: usize,
    beside: &Path,
    from: &dyn Files,
) -> Result<(), LoadError> {
    let folder = Folder::open(beside.join("group_vars"), from)?;
    for (name, group) in &mut inventory.groups {
        if let Some(path) = folder.find(name) {
            group.vars_files.extend(read_all(&mut inventory.files, source, &path, 0, from)?);
        }
    }
    let folder = Folder::open(beside.join("host_vars"), from)?;
    for (name, host) in &mut inventory.hosts {
        if let Some(path) = folder.find(name) {
            host.vars_files.extend(read_all(&mut inventory.files, source, &path, 0, from)?);
            let path = path.to_string_lossy().into_owned();
            if !host.vars_paths.contains(&path) {
                host.vars_paths.push(path);
            }
        }
    }
    Ok(())
}

/// Whose variables a file holds, if its path is that of a variables file.
pub fn owner(path: &str) -> Option<Scope> {
    Path::new(path).ancestors().find_map(|entry| {
        let name = entry.file_name()?.to_str()?;
        let stem = ENDINGS[1..].iter().find_map(|ending| name.strip_suffix(ending));
        let name = stem.unwrap_or(name).to_owned();
        match entry.parent()?.file_name()?.to_str()? {
            "group_vars" => Some(Scope::Group(name)),
            "host_vars" => Some(Scope::Host(name)),
            _ => None,
        }
    })
}

struct Folder {
    path: PathBuf,
    names: Vec<String>,
}

impl Folder {
    fn open(path: PathBuf, from: &dyn Files) -> Result<Self, LoadError> {
        let names = if from.is_folder(&path) { from.names(&path, 0)? } else { Vec::new() };
        Ok(Self { path, names })
    }

    fn find(&self, owner: &str) -> Option<PathBuf> {
        let mut candidates = ENDINGS.iter().map(|ending| [owner, ending].concat());
        let name = candidates.find(|name| self.names.binary_search(name).is_ok())?;
        Some(self.path.join(name))
    }
}

fn read_all(
    files: &mut IndexMap<Arc<str>, Content>,
    source: usize,
    path: &Path,
    depth: usize,
    from: &dyn Files,
) -> Result<Vec<VarsFile>, LoadError> {
    let mut found = Vec::new();
    if from.is_folder(path) {
        for name in from.names(path, depth)? {
            let path = path.join(&name);
            let is_yaml =
                ENDINGS[1..].iter().any(|ending| name.ends_with(ending)) && from.is_file(&path);
            if is_yaml || !name.contains('.') && !name.ends_with('~') {
                found.extend(read_all(files, source, &path, depth + 1, from)?);
            }
        }
    } else if from.is_file(path) {
        let file: Arc<str> = path.to_string_lossy().into();
        let text = from.text(path)?;
        let (variables, content) = if is_vaulted(&text) {
            (Variables::new(), Content::Vaulted)
        } else {
            let root = parse(&text).map_err(|flaw| flaw.locate(&file, &text))?;
            (tree::variables(&file, &root), Content::Variables(root))
        };
        files.insert(file.clone(), content);
        found.push(VarsFile { source, file, variables });
    }
    Ok(found)
}

fn parse(text: &str) -> Result<Node, Flaw> {
    refuse_binary(text)?;
    let root = yaml::parse(text)?;
    if !root.is_mapping() && !root.is_null() {
        return Err(Flaw::new(
            root.line(),
            "a variables file is YAML; write each variable as `name: value`",
        ));
    }
    Ok(root)
}
