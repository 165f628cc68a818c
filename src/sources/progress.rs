//! Tells a person what a scan is waiting for.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use itertools::Itertools;

const REPORT_EVERY: Duration = Duration::from_secs(4);
const MAX_NAMES: usize = 5;

/// Only the outermost is shown: that of a fleet, and not those of its clusters.
static IS_SHOWN: AtomicBool = AtomicBool::new(false);

pub struct Progress {
    bar: ProgressBar,
    awaited: Mutex<BTreeSet<String>>,
}

impl Progress {
    /// Runs `work`. A terminal shows a bar for its `items`, if it has any. Whatever is awaited for a
    /// whole interval is named on standard error, which need not be a terminal.
    pub fn during<T>(items: usize, work: impl FnOnce(&Self) -> T) -> T {
        Self::of("hosts", items, work)
    }

    /// The same, where the items are not hosts.
    pub fn of<T>(noun: &'static str, items: usize, work: impl FnOnce(&Self) -> T) -> T {
        if IS_SHOWN.swap(true, Ordering::Relaxed) {
            return work(&Self { bar: ProgressBar::hidden(), awaited: Mutex::default() });
        }
        let style = ProgressStyle::with_template("Reading {prefix} {bar:30} {pos}/{len}");
        let bar = ProgressBar::new(items as u64)
            .with_prefix(noun)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        // The lines of -v show the progress, and the bar would be drawn into them.
        if items == 0 || tracing::enabled!(tracing::Level::INFO) {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        let progress = &Self { bar, awaited: Mutex::default() };
        let result = thread::scope(|scope| {
            let (_is_working, end) = mpsc::channel();
            scope.spawn(move || progress.report_until(&end));
            work(progress)
        });
        progress.bar.finish_and_clear();
        IS_SHOWN.store(false, Ordering::Relaxed);
        result
    }

    pub fn awaiting<T>(&self, what: &str, work: impl FnOnce() -> T) -> T {
        self.with_awaited(|all| all.insert(what.to_owned()));
        let result = work();
        self.with_awaited(|all| all.remove(what));
        self.bar.inc(1);
        result
    }

    fn with_awaited<T>(&self, act: impl FnOnce(&mut BTreeSet<String>) -> T) -> T {
        act(&mut self.awaited.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn report_until(&self, end: &mpsc::Receiver<()>) {
        let started = Instant::now();
        // The first look comes early, so that what is slow from the start is named in the first report.
        let (mut pause, mut earlier) = (REPORT_EVERY / 4, BTreeSet::new());
        while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let awaited = self.with_awaited(|all| all.clone());
            let slow = awaited
                .intersection(&earlier)
                .map(|it| it.replace(char::is_control, "?"))
                .collect_vec();
            if !slow.is_empty() {
                let more = slow.len().saturating_sub(MAX_NAMES);
                let more = if more > 0 { format!(" and {more} more") } else { String::new() };
                let (names, seconds) =
                    (slow.iter().take(MAX_NAMES).join(", "), started.elapsed().as_secs());
                // A closed terminal must not stop a run.
                let _ = self
                    .bar
                    .suspend(|| writeln!(io::stderr(), "Waiting for {names}{more} ({seconds} s)"));
            }
            (pause, earlier) = (REPORT_EVERY, awaited);
        }
    }
}
