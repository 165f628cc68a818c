//! Finds the sources behind each `-i`, and hands each to the reader for its format.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{
    LoadError, Location, SyntaxError,
    error::Flaw,
    ini,
    model::{Content, Inventory, Variables},
    pattern::Pattern,
    repair, script, tree, vars_files,
};

const MAX_FILE_SIZE: u64 = 64 << 20;
const MAX_FOLDER_DEPTH: usize = 20;
const MAX_FURTHER_FLAWS: usize = 20;

const IGNORED_NAMES: &[&str] = &["group_vars", "host_vars", "vars_plugins"];
const IGNORED_ENDINGS: &[&str] = &[
    "~", ".bak", ".cfg", ".ini", ".md", ".orig", ".pyc", ".pyo", ".retry", ".rpm", ".rst", ".swp",
    ".txt",
];

/// Reads the sources in order, running those that are programs.
pub fn load(paths: &[PathBuf]) -> Result<Inventory, LoadError> {
    let mut inventory = Inventory::new();
    let mut folders = Vec::new();
    for given in paths {
        let missing = || LoadError::Missing(given.clone());
        let path = std::path::absolute(given).map_err(|_| missing())?;
        if !path.try_exists().map_err(|error| LoadError::io(&path, &error))? {
            let list = given.to_str().filter(|list| list.contains(',') && !list.contains('/'));
            read_host_list(&mut inventory, list.ok_or_else(missing)?)
                .map_err(|reason| LoadError::unreadable(given, reason))?;
        } else if path.is_dir() {
            if read_folder(&mut inventory, &path, 0)? == 0 {
                let reason = "it holds no file that Ansible reads (it skips *.ini, for one); name the file itself";
                return Err(LoadError::unreadable(path, reason));
            }
            folders.push(path);
        } else {
            read_file(&mut inventory, &path)?;
            folders.extend(path.parent().map(Path::to_owned));
        }
    }
    if let (Err(reason), Some(path)) = (inventory.reconcile(), paths.last()) {
        return Err(LoadError::unreadable(path, reason));
    }
    for (source, folder) in folders.iter().enumerate() {
        vars_files::read(&mut inventory, source, folder, &vars_files::Disk)?;
    }
    Ok(inventory)
}

/// The folders whose files are read for the source `path`. They need not exist.
pub fn folders(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        vec![path.to_owned()]
    } else {
        vec![path.with_file_name("group_vars"), path.with_file_name("host_vars")]
    }
}

/// As in `-i master1,master2`. It has no file to edit, so it counts as dynamic.
fn read_host_list(inventory: &mut Inventory, list: &str) -> Result<(), String> {
    let at = Location::new(&list.into(), 1);
    inventory.files.insert(at.file.clone(), Content::Dynamic);
    let group = inventory.add_group("ungrouped", &at.file);
    for host in list.split(',').map(str::trim).filter(|host| !host.is_empty()) {
        inventory.add_hosts(group, &Pattern::parse(host)?, &at, &Variables::new())?;
    }
    Ok(())
}

/// Returns how many files were read.
fn read_folder(inventory: &mut Inventory, folder: &Path, depth: usize) -> Result<usize, LoadError> {
    let mut count = 0;
    for name in visible_names(folder, depth)? {
        let path = folder.join(&name);
        if IGNORED_NAMES.contains(&name.as_str())
            || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        {
            continue;
        }
        if path.is_dir() {
            count += read_folder(inventory, &path, depth + 1)?;
        } else if path.is_file() {
            read_file(inventory, &path)?;
            count += 1;
        }
    }
    Ok(count)
}

fn read_file(inventory: &mut Inventory, path: &Path) -> Result<(), LoadError> {
    let file: Arc<str> = path.to_string_lossy().into();
    let text = read_text(path)?;
    let is_executable =
        fs::metadata(path).is_ok_and(|about| about.permissions().mode() & 0o111 != 0);
    if is_program(&text) && is_executable {
        inventory.files.insert(file.clone(), Content::Dynamic);
        return script::read(inventory, &file)
            .map_err(|reason| LoadError::unreadable(path, reason));
    }
    read_source(inventory, path, &text)
}

fn is_program(text: &str) -> bool {
    text.starts_with("#!") || text.starts_with("\x7fELF")
}

/// Reads a file that is not to be run.
pub fn read_source(inventory: &mut Inventory, path: &Path, text: &str) -> Result<(), LoadError> {
    let file: Arc<str> = path.to_string_lossy().into();
    if is_vaulted(text) {
        let reason = "it is encrypted; give a copy made with `ansible-vault decrypt --output`";
        return Err(LoadError::unreadable(path, reason));
    }
    match read_static(inventory, &file, text) {
        Ok((Content::Tree(root), _))
            if root.at(&["plugin"]).is_some_and(|name| name.as_str().is_some()) =>
        {
            Err(LoadError::unreadable(path, needs_export("it configures an inventory plugin")))
        }
        Ok((content, None)) => {
            let mut doubts =
                inventory.doubts.iter_mut().filter(|doubt| doubt.at.file == file).peekable();
            if doubts.peek().is_some() && repair::repaired(text).is_some() {
                doubts.for_each(|doubt| doubt.is_repairable = true);
            }
            inventory.files.insert(file, content);
            Ok(())
        }
        _ if is_program(text) => {
            Err(LoadError::unreadable(path, "it is a script that may not be run; `chmod +x` it"))
        }
        _ if file.ends_with(".toml") => {
            Err(LoadError::unreadable(path, needs_export("TOML is not read")))
        }
        Ok((_, Some(flaw))) | Err(flaw) => Err(syntax_error(flaw, &file, text).into()),
    }
}

fn syntax_error(flaw: Flaw, file: &Arc<str>, text: &str) -> SyntaxError {
    let mut error = flaw.locate(file, text);
    if refuse_binary(text).is_ok() && matches!(tree::recognise(file, text), Ok(None)) {
        error.is_repairable = repair::repaired(text).is_some();
        let mut flaws = Vec::new();
        let last = ini::parse_with(text, |flaw| {
            if flaws.len() == MAX_FURTHER_FLAWS {
                return Err(flaw);
            }
            flaws.push(flaw);
            Ok(())
        });
        let later = flaws.into_iter().chain(last.err()).filter(|flaw| flaw.line > error.at.line);
        error.further = later.map(|flaw| (flaw.line, flaw.message)).collect();
    }
    error
}

fn needs_export(cause: &str) -> String {
    format!("{cause}; give the output of `ansible-inventory --list --yaml` instead")
}

/// Reads INI, YAML or JSON. Also returns the first use of a group that is not yet defined.
pub fn read_static(
    inventory: &mut Inventory,
    file: &Arc<str>,
    text: &str,
) -> Result<(Content, Option<Flaw>), Flaw> {
    refuse_binary(text)?;
    if let Some(root) = tree::recognise(file, text)? {
        tree::read(inventory, file, &root)?;
        return Ok((Content::Tree(root), None));
    }
    let undefined = ini::read(inventory, file, text)?;
    Ok((Content::Ini(text.to_owned()), undefined))
}

pub fn refuse_binary(text: &str) -> Result<(), Flaw> {
    if text.contains('\0') {
        return Err(Flaw::new(1, "the file is UTF-16 or binary; save it as UTF-8"));
    }
    Ok(())
}

pub fn is_vaulted(text: &str) -> bool {
    text.starts_with("$ANSIBLE_VAULT")
}

/// Ansible accepts bytes that are not UTF-8, such as Latin-1 in a comment.
pub fn read_text(path: &Path) -> Result<String, LoadError> {
    let bytes = File::open(path).map_err(|error| LoadError::io(path, &error)).and_then(|file| {
        read_limited(file, MAX_FILE_SIZE).map_err(|error| {
            LoadError::unreadable(path, format!("{error}; check that it is the right file"))
        })
    })?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn read_limited(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = reader.take(limit);
    reader.read_to_end(&mut bytes)?;
    if reader.limit() == 0 {
        return Err(io::Error::other(format!("it yields {} MiB or more", limit >> 20)));
    }
    Ok(bytes)
}

/// The sorted names in a folder, without hidden ones.
pub fn visible_names(folder: &Path, depth: usize) -> Result<Vec<String>, LoadError> {
    if depth > MAX_FOLDER_DEPTH {
        let reason = format!(
            "folders are nested more than {MAX_FOLDER_DEPTH} deep; look for a symlink loop"
        );
        return Err(LoadError::unreadable(folder, reason));
    }
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = fs::read_dir(folder)
        .and_then(|entries| entries.map(name).collect())
        .map_err(|error| LoadError::io(folder, &error))?;
    names.retain(|name| !name.starts_with('.'));
    names.sort_unstable();
    Ok(names)
}
