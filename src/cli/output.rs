//! Writes a file whole or not at all.

use std::{
    fs::{self, File, OpenOptions, Permissions},
    io::{self, BufWriter, ErrorKind, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
};

/// As in Linux.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Data,
    Executable,
    /// A new file is for its owner alone.
    Private,
}

/// Fills a temporary file, and renames it to `path` or to where that links. An older file's mode
/// and owner are kept. A device, a pipe or an open descriptor is written to directly.
pub fn write(
    path: &Path,
    mode: Mode,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        content(&mut writer)?;
        writer.flush()
    };
    let path = resolve(path)?;
    // A rename would replace even a read-only file, and this open refuses one.
    let older = match OpenOptions::new().append(true).open(&path) {
        Ok(file) if is_descriptor(&path) || !file.metadata()?.is_file() => return fill(&file),
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let usual = Permissions::from_mode(if mode == Mode::Private { 0o600 } else { 0o666 });
    let new = tempfile::Builder::new()
        .prefix(".ocp-fix.")
        .permissions(older.as_ref().map_or(usual, |it| it.permissions()))
        .tempfile_in(path.parent().unwrap_or(&path))?;
    let file = new.as_file();
    if let Some(older) = older {
        // Only root may give a file to another user.
        let _ = fchown(file, Some(older.uid()), Some(older.gid()));
        file.set_permissions(older.permissions())?;
    }
    if mode == Mode::Executable {
        // Whoever may read it may run it.
        let bits = file.metadata()?.mode();
        file.set_permissions(Permissions::from_mode(bits | (bits & 0o444) >> 2))?;
    }
    fill(file)?;
    file.sync_all()?;
    new.persist(path)?;
    Ok(())
}

/// The absolute path that a write to `path` reaches. The file itself need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(ErrorKind::IsADirectory.into());
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
        let folder = folder.canonicalize()?;
        let resolved = folder.join(name);
        match fs::read_link(&resolved) {
            Ok(target) if !is_descriptor(&resolved) => path = folder.join(target),
            _ => return Ok(resolved),
        }
    }
    Err(rustix::io::Errno::LOOP.into())
}

/// `/dev/stdout` and `/dev/fd/3` resolve to such a path.
fn is_descriptor(resolved: &Path) -> bool {
    resolved.starts_with("/proc") || resolved.starts_with("/dev/fd")
}
