//! Keeps the first of each set of equivalent messages and counts the rest, up to a limit per check.

use std::{collections::HashMap, mem};

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    grade::{Grade, time_of},
    message::{Message, name},
};
use crate::model::{Insight, LogFacts, LogHit, Meaning};

/// The limit on hosts is per check, so that many messages for one check cannot hide another's.
pub const MOST_PER_CLASS: usize = 2_500;
/// Someone has chosen the lines of a text that is no longer than this.
const LINES_OF_AN_EXCERPT: usize = 150;
const LAST_LINES: usize = 15;
const FEW_TIMES: usize = 3;
const LETTERS_OF_A_GIST: usize = 100;

#[derive(Default)]
pub struct Tally {
    /// With the text that is quoted.
    kept: IndexMap<(Meaning, String), (Seen, String)>,
    /// Errors that are not certain failures have a limit of their own.
    used: HashMap<(String, bool), usize>,
    left_out: usize,
}

/// Where and how often a message was seen.
pub struct Seen {
    /// What tells it from others with the same meaning.
    gist: String,
    grade: Grade,
    line: usize,
    last_line: usize,
    times: usize,
    period: Option<(String, String)>,
}

impl Seen {
    /// Messages that nothing knows are told apart by their last words.
    pub fn new(message: &Message, grade: Grade, is_unknown: bool) -> Self {
        let words =
            message.text.rsplit(' ').filter(|it| is_unknown && !it.contains(char::is_numeric));
        Self {
            gist: words.flat_map(str::chars).take(LETTERS_OF_A_GIST).collect(),
            grade,
            line: message.line,
            last_line: message.line,
            times: 1,
            period: time_of(message.text).map(|time| (time.to_owned(), time.to_owned())),
        }
    }

    fn add(&mut self, later: Self) {
        self.times += later.times;
        self.grade = self.grade.max(later.grade);
        self.last_line = self.last_line.max(later.last_line);
        if let Some(((_, last), (_, later))) = self.period.as_mut().zip(later.period) {
            *last = later;
        }
    }
}

/// The last line that shows a recovery: of each host, and in a line that names none.
#[derive(Default)]
pub struct Recoveries {
    by_host: HashMap<String, usize>,
    of_no_host: usize,
    latest: usize,
}

impl Recoveries {
    pub fn note(&mut self, host: Option<&str>, line: usize) {
        self.latest = line;
        match host.filter(|_| self.by_host.len() < MOST_PER_CLASS) {
            Some(host) => drop(self.by_host.insert(name(host), line)),
            None => self.of_no_host = line,
        }
    }

    fn last_of(&self, host: Option<&String>) -> usize {
        let own = |host| self.by_host.get(host).copied().unwrap_or_default().max(self.of_no_host);
        host.map_or(self.latest, own)
    }
}

/// What decides whether an error has lasted.
#[derive(Default)]
pub struct Ending {
    pub lines: usize,
    pub recoveries: Recoveries,
    /// The text is a person's report of a failure.
    pub has_complaint: bool,
}

impl Ending {
    /// `failures` has the lines of the certain ones.
    fn counts(&self, meaning: &Meaning, seen: &Seen, failures: &[usize]) -> bool {
        let is_excerpt = self.lines <= LINES_OF_AN_EXCERPT || self.has_complaint;
        let is_explained = meaning.candidates.iter().any(|it| it.insight >= Insight::Reading);
        let is_just_before =
            |end: &usize, lines: usize| (seen.last_line..=seen.last_line + lines).contains(end);
        let is_within =
            |lines| failures.iter().chain([&self.lines]).any(|end| is_just_before(end, lines));
        let persists = seen.times >= FEW_TIMES && is_within(LAST_LINES.max(self.lines / 20));
        match seen.grade {
            Grade::Certain => true,
            _ if seen.last_line < self.recoveries.last_of(meaning.reporters.first()) => false,
            Grade::Said => is_excerpt || is_within(LAST_LINES),
            Grade::Logged if is_excerpt => {
                is_explained || self.has_complaint || is_within(LAST_LINES)
            }
            Grade::Logged => persists || failures.iter().any(|end| is_just_before(end, LAST_LINES)),
            Grade::Hint => {
                is_excerpt && (is_explained || self.has_complaint || is_within(FEW_TIMES))
            }
        }
    }
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// `text` is called only for a message that is kept.
    pub fn add(&mut self, meaning: Meaning, mut seen: Seen, text: impl FnOnce() -> String) {
        let key = (meaning, mem::take(&mut seen.gist));
        if let Some((first, _)) = self.kept.get_mut(&key) {
            return first.add(seen);
        }
        let Some(class) = key.0.candidates.first() else {
            return;
        };
        let used = self.used.entry((class.id.clone(), seen.grade == Grade::Certain)).or_default();
        if *used >= MOST_PER_CLASS {
            self.left_out += seen.times;
            return;
        }
        *used += class.hosts.len().max(key.0.reporters.len()).max(1);
        self.kept.insert(key, (seen, text()));
    }

    /// Leaves `other` empty.
    pub fn absorb(&mut self, other: &mut Self) {
        let other = mem::take(other);
        self.left_out += other.left_out;
        for ((meaning, gist), (seen, text)) in other.kept {
            self.add(meaning, Seen { gist, ..seen }, || text);
        }
    }

    /// Forgets all that came from the latest message's host.
    pub fn forget_last_reporter(&mut self) {
        if let Some(((last, _), _)) = self.kept.pop() {
            self.kept.retain(|(it, _), _| it.reporters != last.reporters);
        }
    }

    /// Forgets the tasks that this host has failed after the line `since`.
    pub fn forget_tasks_of(&mut self, host: &str, since: usize) {
        self.kept.retain(|(it, _), (seen, _)| {
            it.task.is_none() || it.reporters != [host] || seen.line <= since
        });
    }

    /// The hosts known to have failed this task, whose name may lack its role.
    pub fn reporters_of<'a>(&'a self, task: &'a str) -> impl Iterator<Item = &'a str> {
        let meanings = self.kept.keys().map(|(meaning, _)| meaning);
        meanings
            .filter(move |it| it.task.as_ref().is_some_and(|name| name.ends_with(task)))
            .flat_map(|it| it.reporters.iter().map(String::as_str))
    }

    pub fn into_facts(self, ending: &Ending) -> LogFacts {
        let certain = self.kept.values().filter(|(it, _)| it.grade == Grade::Certain);
        let mut failures = certain.map(|(it, _)| it.last_line).collect_vec();
        // Errors that differ in a name are not folded. A log that ends in many of them has failed too.
        let is_last =
            |seen: &Seen| seen.grade > Grade::Hint && seen.last_line + LAST_LINES > ending.lines;
        if self.kept.values().filter(|(seen, _)| is_last(seen)).count() * 2 > LAST_LINES {
            failures.push(ending.lines);
        }
        let (lasting, passed): (Vec<_>, Vec<_>) = self
            .kept
            .into_iter()
            .partition(|((meaning, _), (seen, _))| ending.counts(meaning, seen, &failures));
        let hits =
            lasting.into_iter().map(|((meaning, _), (Seen { line, times, period, .. }, text))| {
                LogHit {
                    line,
                    text,
                    times,
                    period: period.filter(|(first, last)| first != last),
                    meaning,
                }
            });
        let passed = passed.iter().map(|(_, (seen, _))| seen).filter(|it| it.grade > Grade::Hint);
        LogFacts {
            lines: ending.lines,
            hits: hits.sorted_by_key(|hit| hit.line).collect(),
            left_out: self.left_out,
            passed_errors: passed.map(|it| it.times).sum(),
            ..LogFacts::default()
        }
    }
}
