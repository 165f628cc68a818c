//! Finds the files of interest in a folder or an archive. Nothing is ever written to disk.

use std::{
    borrow::Cow,
    cell::Cell,
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;

use super::layout::{Role, recognise};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
const MOST_ENTRIES: usize = 1_000_000;
const LARGEST_FILE: u64 = 64 * MIB;
/// Of an archive, which cannot be read twice, the files of interest are held in memory.
const MOST_HELD: u64 = 512 * MIB;
/// Logs shrink to a thirtieth or so.
const GREATEST_RATIO: u64 = 100;
const UNPACKED_ALWAYS_ALLOWED: u64 = 4 * GIB;
const UNPACKED_NEVER_ALLOWED: u64 = 64 * GIB;
/// The headers of one entry, with its long name. The tar reader holds those whole.
const LONGEST_HEADERS: u64 = MIB;
/// Four folders above the root, and an object five below it.
const DEEPEST: usize = 9;

pub struct Found {
    pub root: PathBuf,
    pub role: Role,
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
    /// It may have been through an editor on Windows.
    pub fn text(&self) -> Result<String> {
        let bytes = match &self.bytes {
            Bytes::OnDisk(path) if path.metadata()?.len() <= LARGEST_FILE => {
                Cow::Owned(std::fs::read(path)?)
            }
            Bytes::Held(bytes) => Cow::Borrowed(&bytes[..]),
            _ => anyhow::bail!("it is larger than {} MiB", LARGEST_FILE / MIB),
        };
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Folder,
    Tar,
    TarGz,
}

impl Packing {
    /// By content, since mail and ticket systems rename files. `None` for anything else.
    pub fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return path.is_dir().then_some(Self::Folder);
        }
        let mut start = Vec::new();
        File::open(path).ok()?.take(262).read_to_end(&mut start).ok()?;
        match &start[..] {
            [0x1f, 0x8b, ..] => Some(Self::TarGz),
            start => (start.get(257..) == Some(b"ustar")).then_some(Self::Tar),
        }
    }

    pub fn find_files(self, path: &Path) -> Result<Vec<Found>> {
        if self == Self::Folder {
            return in_folder(path);
        }
        let file = File::open(path)?;
        let limit = (file.metadata()?.len().saturating_mul(GREATEST_RATIO))
            .clamp(UNPACKED_ALWAYS_ALLOWED, UNPACKED_NEVER_ALLOWED);
        let file = BufReader::with_capacity(1 << 16, file);
        match self {
            Self::TarGz => in_archive(MultiGzDecoder::new(file), limit),
            _ => in_archive(file, limit),
        }
    }
}

/// Links are not followed: a mailed folder has no business pointing at this machine's files.
fn in_folder(folder: &Path) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    let mut entries = WalkDir::new(folder).max_depth(DEEPEST).into_iter();
    for count in 0.. {
        let Some(entry) = entries.next().transpose()? else { break };
        ensure!(count < MOST_ENTRIES, "it has more than {MOST_ENTRIES} files");
        let path = entry.path().strip_prefix(folder)?;
        if entry.file_type().is_dir() && holds_logs(path) {
            entries.skip_current_dir();
        } else if let Some((root, role)) = recognise(path).filter(|_| entry.file_type().is_file()) {
            let file = Content { path: path.to_owned(), bytes: Bytes::OnDisk(entry.into_path()) };
            found.push(Found { root, role, file });
        }
    }
    Ok(found)
}

/// `namespaces/NAME/pods`, where most of the files are.
fn holds_logs(folder: &Path) -> bool {
    folder.ends_with("pods")
        && folder.ancestors().nth(2).is_some_and(|it| it.ends_with("namespaces"))
}

/// Each limit is held against the size that a header declares, before the content is unpacked.
fn in_archive(stream: impl Read, most_unpacked: u64) -> Result<Vec<Found>> {
    let damaged = "it is damaged, cut short, or no tar archive";
    let allowance = Cell::new(LONGEST_HEADERS);
    let mut archive = tar::Archive::new(Rationed { stream, allowance: &allowance });
    let (mut found, mut unpacked, mut held) = (Vec::new(), 0_u64, 0);
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry.context(damaged)?;
        let (size, headers) = (entry.size(), LONGEST_HEADERS.saturating_sub(allowance.get()));
        unpacked = unpacked.saturating_add(size).saturating_add(headers);
        ensure!(count < MOST_ENTRIES, "it has more than {MOST_ENTRIES} files");
        ensure!(
            unpacked <= most_unpacked,
            "it unpacks to more than {} GiB; if that is right, unpack it and pass the folder",
            most_unpacked / GIB
        );
        allowance.set(size + LONGEST_HEADERS);
        let path = entry.path().context(damaged)?.into_owned();
        let is_file = entry.header().entry_type().is_file();
        let Some((root, role)) = recognise(&path).filter(|_| is_file) else { continue };
        let bytes = if size <= LARGEST_FILE {
            let bytes = worth_holding(&mut entry, &role).context(damaged)?;
            held += (bytes.len() + path.as_os_str().len()) as u64;
            Bytes::Held(bytes)
        } else {
            Bytes::TooLarge
        };
        ensure!(
            held <= MOST_HELD,
            "its objects take more than {} MiB; unpack it and pass the folder",
            MOST_HELD / MIB
        );
        found.push(Found { root, role, file: Content { path, bytes } });
    }
    // The checksum of a gzip stream is at its end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).context(damaged)?;
    Ok(found)
}

fn worth_holding(entry: &mut impl Read, role: &Role) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let is_idle = matches!(role, Role::Objects(slot) if slot.kind.has_nothing_in(&text));
    Ok(if is_idle { Vec::new() } else { bytes })
}

/// A stream that fails once more is read than was allowed.
struct Rationed<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("a header is longer than 1 MiB"))?);
        Ok(length)
    }
}
