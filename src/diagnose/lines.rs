//! Numbered lines from a stream, with a fast literal search to skip lines that cannot match.

use std::io::{self, Read};

use aho_corasick::AhoCorasick;
use memchr::{memchr, memchr_iter, memrchr};

pub struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    capacity: usize,
    /// No line is skipped in so many bytes at the end of the stream.
    tail: usize,
    /// Where they start in the buffer, once that holds the end.
    tail_start: Option<usize>,
    /// `buffer[start..end]` is unread whole lines, or a piece of one that overfills the buffer.
    start: usize,
    end: usize,
    newlines: usize,
    ends_mid_line: bool,
}

impl<R: Read> Lines<R> {
    /// `newlines` is the number of lines before these.
    pub fn new(source: R, capacity: usize, tail: usize, newlines: usize) -> Self {
        Self {
            source,
            buffer: Vec::with_capacity(capacity + tail),
            capacity,
            tail,
            tail_start: None,
            start: 0,
            end: 0,
            newlines,
            ends_mid_line: false,
        }
    }

    /// The next line that holds one of `cues`, or with no cues simply the next.
    pub fn next(&mut self, cues: Option<&AhoCorasick>) -> io::Result<Option<(usize, &[u8])>> {
        while self.start < self.end || self.refill()? {
            let unread = &self.buffer[self.start..self.end];
            let in_tail = self.tail_start.map(|it| it.saturating_sub(self.start));
            let cued = || cues.map_or(Some(0), |cues| Some(cues.find(unread)?.start()));
            let next = match in_tail.filter(|it| *it < unread.len()) {
                Some(0) => Some(0),
                in_tail => cued().into_iter().chain(in_tail).min(),
            };
            let Some(at) = next else {
                self.advance(unread.len());
                continue;
            };
            let first = memrchr(b'\n', &unread[..at]).map_or(0, |newline| newline + 1);
            let last = memchr(b'\n', &unread[at..]).map_or(unread.len(), |it| at + it + 1);
            self.advance(first);
            let (number, start) = (self.newlines + 1, self.start);
            self.advance(last - first);
            return Ok(Some((number, &self.buffer[start..self.start])));
        }
        Ok(None)
    }

    /// How many lines there were, once all are read.
    pub fn count(&self) -> usize {
        self.newlines + usize::from(self.ends_mid_line)
    }

    fn advance(&mut self, length: usize) {
        let passed = &self.buffer[self.start..][..length];
        self.newlines += memchr_iter(b'\n', passed).count();
        self.start += length;
    }

    /// Fills the buffer whole, so that the result cannot depend on the size of each read.
    fn refill(&mut self) -> io::Result<bool> {
        self.buffer.drain(..self.end);
        let room = self.capacity + self.tail - self.buffer.len();
        let mut source = self.source.by_ref().take(room as u64);
        let is_at_end = source.read_to_end(&mut self.buffer)? < room;
        let before_tail = self.buffer.len().saturating_sub(self.tail);
        self.tail_start = is_at_end.then_some(before_tail);
        let offered = if is_at_end { &self.buffer[..] } else { &self.buffer[..before_tail] };
        self.start = 0;
        self.end = memrchr(b'\n', offered).map_or(offered.len(), |newline| newline + 1);
        if let Some(last) = self.buffer.last() {
            self.ends_mid_line = *last != b'\n';
        }
        Ok(self.end > 0)
    }
}
