//! Visits the regular files and links of a tar or zip archive. Nothing is written to disk.
//!
//! Each limit is checked against the size that a header declares, before the content is unpacked.

use std::{
    cell::Cell,
    io::{self, Read, Seek},
    path::PathBuf,
};

use anyhow::{Result, anyhow, ensure};
use zip::{ZipArchive, result::ZipError};

use super::{GIB, MAX_FILES, MIB, unreadable};

/// Logs shrink to about a thirtieth.
const MAX_RATIO: u64 = 100;
const UNPACKED_ALWAYS_ALLOWED: u64 = 4 * GIB;
const UNPACKED_NEVER_ALLOWED: u64 = 64 * GIB;
/// The headers of one tar entry, with its long name. The tar reader holds them in memory.
const MAX_HEADERS: u64 = MIB;

pub struct Entry<'a> {
    pub path: PathBuf,
    /// As its header declares it.
    pub size: u64,
    /// A link has no content, and is never followed.
    pub is_link: bool,
    pub content: &'a mut dyn Read,
}

pub fn read_tar(
    stream: impl Read,
    packed_size: impl Fn() -> u64,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let allowed = Cell::new(MAX_HEADERS);
    let mut archive = tar::Archive::new(Limited { stream, allowed: &allowed });
    let mut total = Total::default();
    for entry in archive.entries()? {
        let mut entry = entry.map_err(unreadable)?;
        let (size, headers) = (entry.size(), MAX_HEADERS.saturating_sub(allowed.get()));
        total.add(size.saturating_add(headers), packed_size())?;
        allowed.set(size + MAX_HEADERS);
        let kind = entry.header().entry_type();
        let is_link = kind.is_symlink() || kind.is_hard_link();
        if kind.is_file() || is_link {
            visit(Entry {
                path: path_of(&entry.path_bytes()),
                size,
                is_link,
                content: &mut entry,
            })?;
        }
    }
    // The checksum of a compressed stream is at its end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(unreadable)?;
    Ok(())
}

pub fn read_zip(
    file: impl Read + Seek,
    packed_size: u64,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let mut archive = ZipArchive::new(file).map_err(unreadable_zip)?;
    let mut total = Total::default();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(unreadable_zip)?;
        let size = entry.size();
        total.add(size, packed_size)?;
        let is_link = entry.is_symlink();
        if entry.is_file() || is_link {
            visit(Entry { path: path_of(entry.name_raw()), size, is_link, content: &mut entry })?;
        }
    }
    Ok(())
}

/// Some programs on Windows separate folders with backslashes.
fn path_of(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).replace('\\', "/").into()
}

fn unreadable_zip(error: ZipError) -> anyhow::Error {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            anyhow!("it needs a password; unpack it and pass the folder")
        }
        other => unreadable(other.into()),
    }
}

pub fn unpacked_limit(packed_size: u64) -> u64 {
    packed_size.saturating_mul(MAX_RATIO).clamp(UNPACKED_ALWAYS_ALLOWED, UNPACKED_NEVER_ALLOWED)
}

/// The entries so far.
#[derive(Default)]
struct Total {
    files: usize,
    bytes: u64,
}

impl Total {
    fn add(&mut self, size: u64, packed_size: u64) -> Result<()> {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        let limit = unpacked_limit(packed_size);
        ensure!(self.files <= MAX_FILES, "it has more than {MAX_FILES} files; check the path");
        ensure!(
            self.bytes <= limit,
            "it unpacks to more than {} GiB; if that is right, unpack it and pass the folder",
            limit / GIB
        );
        Ok(())
    }
}

/// A stream that fails when more is read than is allowed.
struct Limited<'a, R> {
    stream: R,
    allowed: &'a Cell<u64>,
}

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.allowed.get().checked_sub(length as u64);
        self.allowed.set(left.ok_or_else(|| io::Error::other("a header is longer than 1 MiB"))?);
        Ok(length)
    }
}
