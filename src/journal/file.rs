//! A run's journal on disk: lines of JSON, each synced before the action that it records.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io::{ErrorKind, Read},
    os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::history::{Event, Header, History, Owner, Record, RunStatus};
use crate::{
    formats::{pki::Fingerprint, program::Program},
    sources::Sources,
};

const FORMAT: u32 = 1;

/// While this exists, the file is locked, so other processes know that the run is alive.
pub struct Journal {
    path: PathBuf,
    run: String,
    inner: Mutex<Inner>,
}

struct Inner {
    file: File,
    /// The end of the last whole record. A partly written record after it is overwritten.
    length: u64,
    /// Records that could not be written. They are written before the next record.
    unwritten: Vec<u8>,
    is_in_memory: bool,
    history: History,
}

fn folder(state_dir: &Path) -> PathBuf {
    state_dir.join("runs")
}

fn path_of(state_dir: &Path, run: &str) -> PathBuf {
    folder(state_dir).join(format!("{run}.jsonl"))
}

impl Journal {
    pub fn create(
        state_dir: &Path,
        cluster: Vec<Fingerprint>,
        sources: Sources,
        batch: usize,
    ) -> Result<Self> {
        let started_at = Timestamp::now();
        let run = format!(
            "{}-{:03}",
            started_at.strftime("%Y%m%d-%H%M%S"),
            started_at.subsec_millisecond()
        );
        let path = path_of(state_dir, &run);
        let header = Header {
            ocp_fix_journal: FORMAT,
            run: run.clone(),
            started_at,
            owner: Owner::of_this_process(),
            cluster,
            sources,
            batch,
        };
        let create = || -> Result<Inner> {
            DirBuilder::new().recursive(true).mode(0o700).create(folder(state_dir))?;
            let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path)?;
            file.lock()?;
            let mut inner = Inner::new(file, 0, History::new(header.clone()));
            inner.append(&line(&header)?).inspect_err(|_| drop(fs::remove_file(&path)))?;
            File::open(folder(state_dir))?.sync_all()?;
            Ok(inner)
        };
        let inner = create().with_context(|| unwritable(&path))?;
        Ok(Self { path, run, inner: Mutex::new(inner) })
    }

    pub fn open(state_dir: &Path, run: &str) -> Result<Self> {
        let run = Self::read(state_dir, run)?.header.run;
        let path = path_of(state_dir, &run);
        let mut file = OpenOptions::new()
            .read(true)
            .write(true)
            .open(&path)
            .with_context(|| unwritable(&path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(StillRunning(run)),
            locked => locked.with_context(|| format!("cannot lock {}", path.display()))?,
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let (history, length) = parse(&bytes).with_context(|| unreadable(&path))?;
        Ok(Self { path, run, inner: Mutex::new(Inner::new(file, length, history)) })
    }

    /// The ids of all runs, oldest first.
    pub fn list(state_dir: &Path) -> Result<Vec<String>> {
        let entries = match fs::read_dir(folder(state_dir)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries
                .with_context(|| format!("cannot list the runs in {}", state_dir.display()))?,
        };
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut runs: Vec<_> =
            names.filter_map(|name| Some(name.strip_suffix(".jsonl")?.to_owned())).collect();
        runs.sort();
        Ok(runs)
    }

    pub fn read(state_dir: &Path, run: &str) -> Result<History> {
        let is_listed = Self::list(state_dir)?.iter().any(|listed| listed == run);
        ensure!(
            is_listed,
            "there is no run {run:?} in {}; `{Program} runs` lists them",
            state_dir.display()
        );
        let path = path_of(state_dir, run);
        let (history, _) = fs::read(&path)
            .map_err(Into::into)
            .and_then(|bytes| parse(&bytes))
            .with_context(|| unreadable(&path))?;
        ensure!(
            history.header.run == run,
            "{} is the journal of run {}; give it that name",
            path.display(),
            history.header.run
        );
        Ok(history)
    }

    /// The latest run that is not undone.
    pub fn latest(state_dir: &Path) -> Result<String> {
        for run in Self::list(state_dir)?.into_iter().rev() {
            if Self::read(state_dir, &run)?.status != RunStatus::Undone {
                return Ok(run);
            }
        }
        bail!(
            "there is no run in {} that is not undone; was it made with another --state-dir?",
            state_dir.display()
        )
    }

    /// The latest run that is unfinished, or else the latest that is not undone.
    pub fn to_resume(state_dir: &Path) -> Result<String> {
        let latest = Self::latest(state_dir)?;
        let runs = Self::list(state_dir)?.into_iter().rev();
        let mut runs = runs.filter_map(|run| Self::read(state_dir, &run).ok());
        let unfinished = runs.find(|history| history.status == RunStatus::Unfinished);
        Ok(unfinished.map_or(latest, |history| history.header.run))
    }

    /// For a dry run: from now on, records are not written to the file.
    pub fn keep_in_memory(&self) {
        self.lock().is_in_memory = true;
    }

    pub fn run(&self) -> &str {
        &self.run
    }

    pub fn with<T>(&self, look: impl FnOnce(&History) -> T) -> T {
        look(&self.lock().history)
    }

    /// Writes the event before its action. If this fails, the action must not be done.
    pub fn record(&self, event: Event) -> Result<()> {
        let record = Record { time: Timestamp::now(), event };
        let mut inner = self.lock();
        inner.append(&line(&record)?).with_context(|| unwritable(&self.path))?;
        inner.history.add(record)
    }

    /// Records an event even if the write fails. For actions that are done, or must not be blocked.
    pub fn note(&self, event: Event) {
        let record = Record { time: Timestamp::now(), event };
        let mut inner = self.lock();
        if let (Ok(line), Ok(())) = (line(&record), inner.history.add(record)) {
            inner.unwritten.extend(line);
            let _ = inner.append(&[]);
        }
    }

    pub fn is_whole(&self) -> bool {
        self.lock().unwritten.is_empty()
    }

    pub fn discard(self) {
        if !self.lock().is_in_memory {
            let _ = fs::remove_file(self.path);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("run {0} is still going in another process; wait for it to end")]
pub struct StillRunning(String);

impl Inner {
    fn new(file: File, length: u64, history: History) -> Self {
        Self { file, length, unwritten: Vec::new(), is_in_memory: false, history }
    }

    fn append(&mut self, line: &[u8]) -> std::io::Result<()> {
        if self.is_in_memory {
            self.unwritten.clear();
            return Ok(());
        }
        let bytes = [&self.unwritten, line].concat();
        self.file.set_len(self.length)?;
        self.file.write_all_at(&bytes, self.length)?;
        self.file.sync_data()?;
        self.length += bytes.len() as u64;
        self.unwritten.clear();
        Ok(())
    }
}

fn line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(line)
}

/// The history, and the length of its whole records. A partly written last record is ignored:
/// its action never started.
fn parse(bytes: &[u8]) -> Result<(History, u64)> {
    #[derive(Deserialize)]
    struct Format {
        ocp_fix_journal: u32,
    }

    let mut lines =
        bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let first = lines.next().context("it is empty, so its run did nothing; delete it")?;
    let format =
        serde_json::from_slice::<Format>(first).context("it is not a journal")?.ocp_fix_journal;
    ensure!(
        format <= FORMAT,
        "it has format {format}, and this ocp-fix reads up to {FORMAT}; use a newer ocp-fix"
    );
    let mut history =
        History::new(serde_json::from_slice(first).context("its first line is damaged")?);
    let mut length = first.len();
    for (number, line) in (2..).zip(lines) {
        let record = serde_json::from_slice(line).map_err(Into::into);
        record
            .and_then(|record| history.add(record))
            .with_context(|| format!("line {number} is damaged, or from a newer ocp-fix"))?;
        length += line.len();
    }
    Ok((history, length as u64))
}

fn unwritable(path: &Path) -> String {
    format!(
        "free some space or pass another --state-dir, since the journal {} cannot be written",
        path.display()
    )
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the journal {}", path.display())
}
