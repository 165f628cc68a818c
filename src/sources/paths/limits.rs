//! How much the paths of one command may hold. Past a limit, the command is refused.

use std::{
    cell::Cell,
    io::{self, Read},
};

use crate::sources::input::{GIB, MIB, archive::unpacked_limit};

/// The files of a must-gather or an Insights archive do not count.
const MAX_INPUTS: usize = 2000;
const MAX_HELD: u64 = GIB;
/// A file that is parsed whole. A log is streamed, and has no such limit.
pub const MAX_DOCUMENT: u64 = 64 * MIB;
/// Each archive and each compression counts, so a `.tar.gz` in a zip has three.
pub const MAX_LAYERS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum TooMuch {
    #[error("there are more than {MAX_INPUTS} files to look at; pass only those that matter")]
    Files,
    #[error("the files that are not logs take more than 1 GiB of memory; pass fewer at once")]
    Held,
    #[error("it unpacks to more than {0} GiB; if that is right, unpack it and pass the result")]
    Unpacked(u64),
}

#[derive(Default)]
pub struct Limits {
    held: Cell<u64>,
    /// The bytes of the files that were opened, and what has come through a pipe.
    packed: Cell<u64>,
    unpacked: Cell<u64>,
}

impl Limits {
    pub fn check_count(inputs: usize) -> Result<(), TooMuch> {
        if inputs > MAX_INPUTS { Err(TooMuch::Files) } else { Ok(()) }
    }

    pub fn hold(&self, bytes: u64) -> Result<(), TooMuch> {
        self.held.update(|held| held + bytes);
        if self.held.get() > MAX_HELD { Err(TooMuch::Held) } else { Ok(()) }
    }

    pub fn add_packed(&self, bytes: u64) {
        self.packed.update(|packed| packed.saturating_add(bytes));
    }

    pub fn packed(&self) -> u64 {
        self.packed.get()
    }

    pub fn check_unpacked(&self) -> Result<(), TooMuch> {
        let limit = unpacked_limit(self.packed());
        if self.unpacked.get() > limit { Err(TooMuch::Unpacked(limit / GIB)) } else { Ok(()) }
    }

    pub fn piped<R: Read>(&self, stream: R) -> impl Read {
        Metered { stream, count: &self.packed, limits: self }
    }

    /// All layers share one count, so that archives within archives cannot multiply the limit.
    pub fn unpacking<R: Read>(&self, stream: R) -> impl Read {
        Metered { stream, count: &self.unpacked, limits: self }
    }
}

struct Metered<'a, R> {
    stream: R,
    count: &'a Cell<u64>,
    limits: &'a Limits,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.count.update(|count| count.saturating_add(length as u64));
        self.limits.check_unpacked().map_err(io::Error::other)?;
        Ok(length)
    }
}
