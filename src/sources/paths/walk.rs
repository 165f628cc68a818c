//! Opens a path, and the folders, archives and compressed files in it. Nothing is written to disk.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Cursor, Read},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;

use super::{
    ReadLog,
    bundles::{self, Roots, is_laid_out_as_must_gather},
    file,
    item::{Content, Item},
    limits::{Limits, MAX_LAYERS, TooMuch},
    sniff,
    sosreports::Sosreports,
};
use crate::{
    formats::inventory::is_variables_file,
    model::InputKind,
    sources::{
        bundle::{
            files::{self, Found, HeldFiles},
            recognise,
        },
        input::{
            BUFFER_SIZE, Format, MAX_FILES, MAX_PIPED_ZIP,
            archive::{self, Entry},
            decompress, read_at_most, unreadable,
        },
        logs::STDIN,
        sosreport,
    },
};

const SOS_COMMANDS: &str = "sos_commands";
/// What version control and file managers leave behind.
const CLUTTER: [&str; 4] = [".git", ".svn", "__MACOSX", ".DS_Store"];

pub fn read(path: &Path, read_log: ReadLog, limits: &Limits) -> Result<Vec<Item>> {
    let walk = Walk { read_log, limits, layers: 0 };
    let items = if path == Path::new(STDIN) {
        walk.stream(Path::new("stdin"), &mut limits.piped(io::stdin().lock()), None)
    } else if path.is_dir() {
        walk.folder(path)
    } else {
        walk.file(path)
    };
    // A reader reports this limit as damage.
    limits.check_unpacked()?;
    items
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    read_log: ReadLog<'a>,
    limits: &'a Limits,
    layers: usize,
}

impl Walk<'_> {
    fn file(self, path: &Path) -> Result<Vec<Item>> {
        let file = File::open(path).map_err(|error| anyhow!("{error}; check the path"))?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return self.stream(path, &mut self.limits.piped(file), None);
        }
        self.limits.add_packed(metadata.len());
        self.stream(path, &mut &file, Some(&file))
    }

    /// `on_disk` is the file behind the stream, if one can seek in it.
    fn stream(
        self,
        name: &Path,
        stream: &mut dyn Read,
        on_disk: Option<&File>,
    ) -> Result<Vec<Item>> {
        let stream = BufReader::with_capacity(BUFFER_SIZE, stream);
        let (format, mut stream) = Format::detect(stream).map_err(unreadable)?;
        let (inner, limits) = (Self { layers: self.layers + 1, ..self }, self.limits);
        match format {
            Format::Snapshot => Ok(vec![file::snapshot(name, &mut stream, limits)?]),
            Format::Other => Ok(vec![file::read(name, &mut stream, self.read_log, limits)?]),
            Format::Unsupported { name: format, command } => {
                let reason = format!("it is compressed with {format}; unpack it with `{command}`");
                Ok(vec![Item::failed(name, reason)])
            }
            _ if self.layers == MAX_LAYERS => {
                bail!("it is packed more than {MAX_LAYERS} times over; unpack the outer archives")
            }
            Format::Gzip | Format::Xz => {
                inner.stream(name, &mut limits.unpacking(decompress(format, stream)?), None)
            }
            Format::Tar => {
                let mut archive = Container::new(inner, name);
                archive::read_tar(stream, || limits.packed(), |entry| archive.add_entry(entry))?;
                archive.finish()
            }
            Format::Zip => {
                let mut archive = Container::new(inner, name);
                let add = |Entry { path, size, is_link, content }: Entry| {
                    let content = &mut limits.unpacking(content);
                    archive.add_entry(Entry { path, size, is_link, content })
                };
                if let Some(file) = on_disk {
                    archive::read_zip(BufReader::new(file), limits.packed(), add)?;
                } else {
                    let bytes = read_at_most(stream, MAX_PIPED_ZIP)?.context(
                        "it is a zip archive of more than 512 MiB in a pipe or an archive; save it and pass the file",
                    )?;
                    limits.hold(bytes.len() as u64)?;
                    archive::read_zip(Cursor::new(bytes), limits.packed(), add)?;
                }
                archive.finish()
            }
        }
    }

    /// The whole folder is listed first, so a folder with too many files is refused at once.
    fn folder(self, name: &Path) -> Result<Vec<Item>> {
        let (mut folder, mut others) = (Container::new(self, name), Vec::new());
        let mut is_sosreport = HashMap::new();
        for (count, entry) in files::walk(name).enumerate() {
            ensure!(count < MAX_FILES, "it has more than {MAX_FILES} files; check the path");
            let entry = match entry {
                Ok(entry) if entry.file_type().is_dir() || entry.depth() == 0 => continue,
                Ok(entry) => entry,
                // A must-gather without one of its folders would be taken for a whole one.
                Err(error) => bail!("{error}; check that this user can read it"),
            };
            let (path, kind) = (entry.path().strip_prefix(name)?.to_path_buf(), entry.file_type());
            if let Some(root) = sosreport_above(name, &path, &mut is_sosreport) {
                let is_wanted =
                    kind.is_file() && sosreport::use_of(path.strip_prefix(&root)?).is_some();
                let file = is_wanted.then(|| File::open(entry.path())).transpose();
                match file {
                    Ok(mut file) => {
                        folder.add_to_sosreport(&root, &path, file.as_mut().map(|it| it as _))?
                    }
                    Err(error) => folder.items.push(Item::failed(entry.path(), error.to_string())),
                }
                continue;
            }
            match recognise(&path).filter(|_| kind.is_file()) {
                Some(place) => {
                    folder.roots.note(&place);
                    folder.found.push(Found::on_disk(place, name, path));
                }
                None if is_clutter(&path) => {}
                None => others.push((path, kind)),
            }
        }
        others.retain(|(path, _)| !folder.roots.own(path));
        Limits::check_count(others.len())?;
        for (path, kind) in others.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
            folder.add(&path, |name| match kind {
                _ if kind.is_file() => self.file(name),
                _ if kind.is_symlink() => Ok(vec![link(name)]),
                _ => Ok(vec![Item::unread(name, InputKind::Other, "it is not a regular file")]),
            })?;
        }
        folder.finish()
    }
}

/// What the files of one folder or archive have turned out to be.
struct Container<'a> {
    walk: Walk<'a>,
    name: &'a Path,
    items: Vec<Item>,
    roots: Roots,
    found: Vec<Found>,
    held: HeldFiles,
    sosreports: Sosreports,
    /// The first file that was passed over because of its path, in case no must-gather follows.
    passed_over: Option<PathBuf>,
}

impl<'a> Container<'a> {
    fn new(walk: Walk<'a>, name: &'a Path) -> Self {
        let (items, roots, found, held, sosreports) = Default::default();
        Self { walk, name, items, roots, found, held, sosreports, passed_over: None }
    }

    fn add_entry(&mut self, Entry { path, size, is_link, content }: Entry) -> Result<()> {
        let path: PathBuf =
            path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        if let Some(root) = sosreport::root_of(&path) {
            return self.add_to_sosreport(&root, &path, (!is_link).then_some(content));
        }
        ensure!(
            !path.iter().any(|part| part == SOS_COMMANDS),
            "it has a sosreport whose top folder was renamed; unpack it and pass the folder"
        );
        if let Some(place) = recognise(&path).filter(|_| !is_link) {
            if self.roots.note(&place) {
                let (name, roots) = (self.name, &self.roots);
                self.items.retain(|it| !it.name.strip_prefix(name).is_ok_and(|it| roots.own(it)));
            }
            return self.held.add(&path, size, content);
        }
        if is_clutter(&path) || self.roots.own(&path) {
            return Ok(());
        }
        if is_laid_out_as_must_gather(&path) {
            self.passed_over.get_or_insert(path);
            return Ok(());
        }
        let walk = self.walk;
        self.add(&path, |name| match is_link {
            true => Ok(vec![link(name)]),
            false => walk.stream(name, content, None),
        })
    }

    fn add_to_sosreport(
        &mut self,
        root: &Path,
        path: &Path,
        content: Option<&mut dyn Read>,
    ) -> Result<()> {
        let (Walk { read_log, limits, .. }, inner) = (self.walk, path.strip_prefix(root)?);
        let added = self.sosreports.of(self.name, root).add(inner, content, read_log, limits);
        self.add(path, |_| added.map(|()| Vec::new()))
    }

    /// A file that cannot be read costs only itself, unless it breaks a limit.
    fn add(&mut self, path: &Path, read: impl FnOnce(&Path) -> Result<Vec<Item>>) -> Result<()> {
        let name = self.name.join(path);
        match read(&name) {
            Ok(items) => self.items.extend(items.into_iter().map(unless_backup)),
            Err(error) if error.is::<TooMuch>() => return Err(error),
            Err(error) => self.items.push(Item::failed(&name, format!("{error:#}"))),
        }
        self.walk.limits.check_unpacked()?;
        Ok(Limits::check_count(self.items.len())?)
    }

    fn finish(mut self) -> Result<Vec<Item>> {
        self.walk.limits.hold(self.held.memory())?;
        self.found.extend(self.held.into_found());
        let mut items = bundles::items(self.name, &self.roots, self.found)?;
        if let Some(path) = self.passed_over.filter(|path| !self.roots.own(path)) {
            let mut item = bundles::stray(&self.name.join(path));
            item.input.description += ". Others like it are not listed";
            item.input.failed = true;
            items.push(item);
        }
        items.extend(self.sosreports.into_items(self.walk.read_log));
        items.extend(self.items.into_iter().sorted_by(|a, b| a.name.cmp(&b.name)));
        Ok(items)
    }
}

/// The top folder of the sosreport that has this file. `known` keeps the answer for each folder.
fn sosreport_above(
    start: &Path,
    path: &Path,
    known: &mut HashMap<PathBuf, bool>,
) -> Option<PathBuf> {
    let is_top = |folder: &&Path| match known.get(*folder) {
        Some(is_top) => *is_top,
        None => {
            *known.entry(folder.into()).or_insert(start.join(folder).join(SOS_COMMANDS).is_dir())
        }
    };
    path.ancestors().skip(1).find(is_top).map(Into::into)
}

fn is_clutter(path: &Path) -> bool {
    path.iter().any(|part| {
        CLUTTER.iter().any(|name| part == *name) || part.as_encoded_bytes().starts_with(b"._")
    })
}

fn link(name: &Path) -> Item {
    let mut item = Item::unread(name, InputKind::Other, "a link, which is not followed");
    // Without some of its variables, an inventory is judged wrongly.
    item.input.failed = is_variables_file(&name.join("x"));
    item
}

/// An old copy would be reported as if it were in use.
fn unless_backup(item: Item) -> Item {
    let is_state = matches!(item.content, Content::Inventory(_) | Content::Config(..));
    if !(is_state && sniff::is_backup(&item.name)) {
        return item;
    }
    let reason = "its name says that it is a backup; to scan it, pass it by itself";
    Item::unread(&item.name, item.input.kind, reason)
}
