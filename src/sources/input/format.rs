//! Tells a file's format from its first bytes, since mail and ticket systems rename files.

use std::io::{self, BufRead, Cursor, Read};

/// One tar header.
const START_LENGTH: u64 = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Tar,
    Zip,
    Gzip,
    Xz,
    /// A compression that ocp-fix does not read, and the command that does.
    Unsupported {
        name: &'static str,
        command: &'static str,
    },
    Snapshot,
    Other,
}

impl Format {
    /// Also returns the whole stream, including the bytes that were looked at.
    pub fn detect<R: BufRead>(mut stream: R) -> io::Result<(Self, impl BufRead + use<R>)> {
        let mut start = Vec::new();
        stream.by_ref().take(START_LENGTH).read_to_end(&mut start)?;
        Ok((Self::of(&start), Cursor::new(start).chain(stream)))
    }

    fn of(start: &[u8]) -> Self {
        let unsupported = |name, command| Self::Unsupported { name, command };
        match start {
            // A tar archive starts with a file name, which could look like any of the others.
            _ if start.get(257..262) == Some(b"ustar") => Self::Tar,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => unsupported("bzip2", "bzip2 -d"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => unsupported("zstd", "zstd -d"),
            [0x04, 0x22, 0x4d, 0x18, ..] => unsupported("lz4", "lz4 -d"),
            [b'7', b'z', 0xbc, 0xaf, ..] => unsupported("7-Zip", "7z x"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => unsupported("RAR", "unrar x"),
            _ if encoding_rs::UTF_8.decode(start).0.contains("\"ocp_fix_snapshot\"") => {
                Self::Snapshot
            }
            _ => Self::Other,
        }
    }
}
