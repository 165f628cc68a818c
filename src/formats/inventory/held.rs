//! An inventory from texts in memory. Nothing is opened and nothing is run.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    Inventory, LoadError,
    load::read_source,
    model::Content,
    tree,
    vars_files::{self, Files},
};

pub type Texts = BTreeMap<PathBuf, String>;

/// `variables` are the files of any `group_vars` and `host_vars` folders.
pub fn load_texts(sources: &Texts, variables: &Texts) -> Result<Inventory, LoadError> {
    let mut inventory = Inventory::new();
    for (path, text) in sources {
        let file: Arc<str> = path.to_string_lossy().into();
        // Without its name, since a ticket system may have renamed a YAML file to `.txt`.
        match tree::recognise("", text).map_err(|flaw| flaw.locate(&file, text))? {
            Some(root) => {
                tree::read(&mut inventory, &file, &root).map_err(|it| it.locate(&file, text))?;
                inventory.files.insert(file, Content::Tree(root));
            }
            None => read_source(&mut inventory, path, text)?,
        }
    }
    if let (Err(reason), Some(path)) = (inventory.reconcile(), sources.keys().last()) {
        return Err(LoadError::unreadable(path, reason));
    }
    for (source, folder) in sources.keys().filter_map(|path| path.parent()).unique().enumerate() {
        vars_files::read(&mut inventory, source, folder, variables)?;
    }
    Ok(inventory)
}

/// Whether the path leads through `group_vars` or `host_vars`.
pub fn is_variables_file(path: &Path) -> bool {
    vars_files::owner(&path.to_string_lossy()).is_some()
}

impl Inventory {
    pub fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(&*path.to_string_lossy())
    }
}

impl Files for Texts {
    fn is_file(&self, path: &Path) -> bool {
        self.contains_key(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        !self.is_file(path) && self.keys().any(|file| file.starts_with(path))
    }

    fn names(&self, folder: &Path, _depth: usize) -> Result<Vec<String>, LoadError> {
        let names = self.keys().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        let names = names.map(|name| name.to_string_lossy().into_owned());
        Ok(names.filter(|name| !name.starts_with('.')).sorted().dedup().collect())
    }

    fn text(&self, path: &Path) -> Result<String, LoadError> {
        self.get(path).cloned().ok_or_else(|| LoadError::Missing(path.to_owned()))
    }
}
