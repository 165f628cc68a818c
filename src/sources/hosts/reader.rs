//! Lets straight-line code read a host in a few round trips.
//!
//! The code runs against the replies so far. What it asks for and does not get is fetched in one
//! batch, and it runs again, until it asks for nothing new.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
};

use anyhow::{Result, bail};
use indexmap::IndexSet;
use itertools::Itertools;
use jiff::Timestamp;

use crate::{
    access::{Machine, Probe, Reply, Request},
    formats::yaml,
    model::Fact,
};

const MAX_ROUND_TRIPS: usize = 6;

#[derive(Default)]
pub struct Reader {
    replies: HashMap<Request, Reply>,
    wanted: RefCell<IndexSet<Request>>,
    /// The reply to everything, once the host is out of reach.
    failure: Option<Reply>,
}

pub fn read_in_batches<T>(machine: &dyn Machine, read: impl Fn(&Reader) -> T) -> Result<T> {
    let mut reader = Reader::default();
    for _ in 0..=MAX_ROUND_TRIPS {
        let result = read(&reader);
        let wanted: Vec<_> = reader.wanted.take().into_iter().collect();
        if wanted.is_empty() {
            return Ok(result);
        }
        let replies = machine.call(&wanted)?;
        reader.replies.extend(wanted.into_iter().zip(replies));
    }
    bail!("its files refer to each other more than {MAX_ROUND_TRIPS} deep")
}

impl Reader {
    /// A reader from which every fact comes out unknown, for this reason.
    pub fn cut_off(error: &anyhow::Error) -> Self {
        Self { failure: Some(Reply::Failed(format!("{error:#}"))), ..Self::default() }
    }

    /// A reader that has one file. Every other fact comes out not collected.
    pub fn of_file(path: &str, text: &str) -> Self {
        let reply = (Request::File(path.to_owned()), Reply::Output(text.as_bytes().to_vec()));
        Self { replies: HashMap::from([reply]), ..Self::default() }
    }

    pub fn ask(&self, request: Request) -> Fact<String> {
        match self.replies.get(&request).or(self.failure.as_ref()) {
            Some(Reply::Output(output)) => {
                Fact::Known(String::from_utf8_lossy(output).into_owned())
            }
            Some(Reply::Absent) => Fact::Absent,
            Some(Reply::Failed(message)) => Fact::Unknown(message.clone()),
            Some(Reply::NotCollected) => Fact::NotCollected,
            None => {
                self.wanted.borrow_mut().insert(request);
                Fact::NotCollected
            }
        }
    }

    /// Saves a round trip, if the replies to come turn out to call for this request.
    pub fn prefetch(&self, request: Request) {
        if !self.replies.contains_key(&request) {
            self.wanted.borrow_mut().insert(request);
        }
    }

    pub fn file(&self, path: &str) -> Fact<String> {
        match self.ask(Request::File(path.to_owned())) {
            Fact::Unknown(cause) => Fact::Unknown(format!(
                "cannot read {path}: {cause}; check the file, and that you log in as root"
            )),
            other => other,
        }
    }

    pub fn parsed<T>(&self, path: &str, parse: impl FnOnce(&str) -> Result<T>) -> Fact<T> {
        self.file(path).try_map(|text| parse(&text).map_err(|cause| malformed(path, &cause)))
    }

    pub fn yaml(&self, path: &str) -> Fact<yaml::Node> {
        self.parsed(path, |text| Ok(yaml::parse(text)?))
    }

    pub fn exists(&self, path: &str) -> Fact<()> {
        self.ask(Request::Exists(path.to_owned())).map(drop)
    }

    /// The text of each small file that matches, by path.
    pub fn files(&self, pattern: &str) -> Fact<BTreeMap<String, String>> {
        self.ask(Request::Files(pattern.to_owned())).map(|output| {
            let files = output.split('\u{1e}').filter_map(|file| file.split_once('\n'));
            files.map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
        })
    }

    /// The host's own time.
    pub fn clock(&self) -> Fact<Timestamp> {
        let parse = |seconds: String| anyhow::Ok(Timestamp::from_second(seconds.trim().parse()?)?);
        self.ask(Request::Clock).try_map(parse)
    }

    pub fn probe(&self, probe: Probe) -> Fact<String> {
        self.ask(Request::Probe(probe))
    }

    pub fn list(&self, pattern: &str) -> Fact<Vec<String>> {
        let paths = self.ask(Request::List(pattern.to_owned()));
        paths.map(|text| text.lines().map(str::to_owned).sorted().collect())
    }
}

pub fn malformed(path: &str, cause: &anyhow::Error) -> String {
    format!("{path} is malformed: {cause:#}; repair it or restore it from a backup")
}
