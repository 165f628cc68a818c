//! Opens a path that `--from` names, and tells from its content what it is.
//!
//! A file is opened once and read once from its start, so it may be a pipe.

pub(super) mod archive;
mod format;

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufRead, BufReader, Cursor, ErrorKind, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use liblzma::{bufread::XzDecoder, stream};

use self::archive::Entry;
pub(super) use self::format::Format;
use super::bundle::files::{self, Found, HeldFiles};

pub(super) const MIB: u64 = 1 << 20;
pub(super) const GIB: u64 = 1 << 30;
pub(super) const MAX_FILES: usize = 1_000_000;
const MAX_SNAPSHOT: u64 = GIB;
/// A zip archive has its index at the end, so one that comes through a pipe is held in memory.
pub(super) const MAX_PIPED_ZIP: u64 = 512 * MIB;
/// What `xz -9` wrote needs 65 MiB.
const MAX_XZ_MEMORY: u64 = 256 * MIB;
pub(super) const BUFFER_SIZE: usize = 64 << 10;

pub enum Input {
    /// A snapshot or the output of `oc`, not parsed yet.
    Text(String),
    /// Of a folder or an archive.
    Files(Vec<Found>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let input = if path.is_dir() {
            files::in_folder(path).map(Self::Files)
        } else {
            let file = File::open(path).map_err(|error| {
                anyhow!("cannot read the snapshot {name}: {error}; check the path")
            })?;
            Self::from_file(&file)
        };
        input.with_context(|| format!("cannot read {name}"))
    }

    fn from_file(file: &File) -> Result<Self> {
        let metadata = file.metadata()?;
        let bytes_read = Cell::new(0);
        // The size of a pipe is what has come through it so far.
        let size = || metadata.len().max(bytes_read.get());
        let stream = BufReader::with_capacity(BUFFER_SIZE, Counted { file, count: &bytes_read });
        let (format, stream) = Format::detect(stream)?;

        let mut contents = Contents::default();
        let add = |entry: Entry| contents.add(entry);
        match format {
            Format::Tar => archive::read_tar(stream, size, add)?,
            Format::Zip if metadata.is_file() => {
                archive::read_zip(BufReader::new(file), size(), add)?;
            }
            Format::Zip => {
                let bytes = read_at_most(stream, MAX_PIPED_ZIP)?.context(
                    "it is a zip archive of more than 512 MiB in a pipe; save it and pass the file",
                )?;
                archive::read_zip(Cursor::new(bytes), size(), add)?;
            }
            Format::Gzip | Format::Xz => {
                let decoded = decompress(format, stream)?;
                match Format::detect(BufReader::new(decoded)).map_err(unreadable)? {
                    (Format::Tar, tar) => archive::read_tar(tar, size, add)?,
                    (Format::Snapshot | Format::Other, text) => {
                        return read_snapshot(text, 0).map(Self::Text);
                    }
                    _ => bail!("it is compressed twice; decompress it once and pass the result"),
                }
            }
            Format::Unsupported { name, command } => bail!(
                "it is compressed with {name}, which ocp-fix does not read; unpack it with `{command}` and pass the result"
            ),
            Format::Snapshot | Format::Other => {
                return read_snapshot(stream, size()).map(Self::Text);
            }
        }
        contents.into_input()
    }
}

/// `format` is gzip or xz.
pub(super) fn decompress<'a>(
    format: Format,
    packed: impl BufRead + 'a,
) -> Result<Box<dyn Read + 'a>> {
    if format == Format::Gzip {
        return Ok(Box::new(MultiGzDecoder::new(packed)));
    }
    let xz = stream::Stream::new_stream_decoder(MAX_XZ_MEMORY, stream::CONCATENATED)?;
    Ok(Box::new(XzDecoder::new_stream(packed, xz)))
}

/// Whether the file starts as `collect` writes it.
pub fn is_snapshot(path: &Path) -> bool {
    let detected = File::open(path).and_then(|file| Format::detect(BufReader::new(file)));
    matches!(detected, Ok((Format::Snapshot, _)))
}

/// What the files of an archive have turned out to be.
#[derive(Default)]
struct Contents {
    files: HeldFiles,
    snapshot: Option<String>,
    inner_archive: Option<PathBuf>,
}

impl Contents {
    fn add(&mut self, Entry { path, size, is_link, content }: Entry) -> Result<()> {
        if is_link {
            return Ok(());
        }
        self.files.add(&path, size, content)?;
        // A must-gather has compressed logs of its own, which are no mistake.
        if !self.files.is_empty() {
            return Ok(());
        }
        match Format::detect(BufReader::new(content)).map_err(unreadable)? {
            (Format::Other, _) => {}
            (Format::Snapshot, text) => {
                ensure!(
                    self.snapshot.is_none(),
                    "it holds more than one snapshot; unpack it and pass one of them"
                );
                self.snapshot = Some(read_snapshot(text, size)?);
            }
            _ => drop(self.inner_archive.get_or_insert(path)),
        }
        Ok(())
    }

    fn into_input(self) -> Result<Input> {
        let found = self.files.into_found();
        match (found.is_empty(), self.snapshot, self.inner_archive) {
            (true, Some(text), _) => Ok(Input::Text(text)),
            (true, None, Some(inner)) => bail!(
                "it holds another archive, {}; unpack the outer one and pass that file",
                inner.display()
            ),
            _ => Ok(Input::Files(found)),
        }
    }
}

/// `known_size` is the least that the stream will yield.
pub(super) fn read_snapshot(stream: impl Read, known_size: u64) -> Result<String> {
    let too_large = "it is larger than 1 GiB, which no snapshot is; check the path";
    ensure!(known_size <= MAX_SNAPSHOT, too_large);
    // A mail program or an editor on Windows may have added a byte-order mark, or made it UTF-16.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
    let bytes = read_at_most(text, MAX_SNAPSHOT)?.context(too_large)?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// `None` if the stream has more than `limit` bytes.
pub(super) fn read_at_most(stream: impl Read, limit: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = stream.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok((length as u64 <= limit).then_some(bytes))
}

pub(super) fn unreadable(error: io::Error) -> anyhow::Error {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(stream::Error::MemLimit) => anyhow!(
            "it needs more than {} MiB of memory to decompress; unpack it with `xz -d` and pass the result",
            MAX_XZ_MEMORY / MIB
        ),
        _ if error.kind() == ErrorKind::Unsupported => anyhow!(
            "it uses a feature that ocp-fix does not read ({error}); unpack it and pass the folder"
        ),
        _ => anyhow!("it is damaged or cut short ({error}); get a new copy"),
    }
}

/// Counts the bytes that are read from a file.
struct Counted<'a> {
    file: &'a File,
    count: &'a Cell<u64>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.count.update(|count| count + length as u64);
        Ok(length)
    }
}
