//! Keeps the first of each set of equivalent messages and counts the rest, up to a limit per check.

use std::{collections::HashMap, mem};

use indexmap::IndexMap;
use itertools::Itertools;

use crate::model::{LogFacts, LogHit, Meaning};

/// The limit on hosts is per check, so that many messages for one check cannot hide another's.
pub const MOST_PER_CLASS: usize = 2_500;

#[derive(Default)]
pub struct Tally {
    kept: IndexMap<Meaning, First>,
    used: HashMap<String, usize>,
    left_out: usize,
}

struct First {
    line: usize,
    text: String,
    times: usize,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// `text` is called only for a message that is kept.
    pub fn add(&mut self, meaning: Meaning, line: usize, text: impl FnOnce() -> String) {
        self.add_times(meaning, line, 1, text);
    }

    fn add_times(
        &mut self,
        meaning: Meaning,
        line: usize,
        times: usize,
        text: impl FnOnce() -> String,
    ) {
        if let Some(first) = self.kept.get_mut(&meaning) {
            first.times += times;
            return;
        }
        let Some(class) = meaning.candidates.first() else {
            return;
        };
        let used = self.used.entry(class.id.clone()).or_default();
        if *used >= MOST_PER_CLASS {
            self.left_out += times;
            return;
        }
        *used += class.hosts.len().max(meaning.reporters.len()).max(1);
        let text = text();
        self.kept.insert(meaning, First { line, text, times });
    }

    /// Leaves `other` empty.
    pub fn absorb(&mut self, other: &mut Self) {
        let other = mem::take(other);
        self.left_out += other.left_out;
        for (meaning, First { line, text, times }) in other.kept {
            self.add_times(meaning, line, times, || text);
        }
    }

    /// Forgets all that came from the latest message's host.
    pub fn forget_last_reporter(&mut self) {
        if let Some((last, _)) = self.kept.pop() {
            self.kept.retain(|it, _| it.reporters != last.reporters);
        }
    }

    /// The hosts known to have failed this task, whose name may lack its role.
    pub fn reporters_of<'a>(&'a self, task: &'a str) -> impl Iterator<Item = &'a str> {
        self.kept
            .keys()
            .filter(move |it| it.task.as_ref().is_some_and(|name| name.ends_with(task)))
            .flat_map(|it| it.reporters.iter().map(String::as_str))
    }

    pub fn into_facts(self, lines: usize) -> LogFacts {
        let hit = |(meaning, First { line, text, times })| LogHit { line, text, times, meaning };
        let hits = self.kept.into_iter().map(hit);
        LogFacts {
            lines,
            hits: hits.sorted_by_key(|hit| hit.line).collect(),
            left_out: self.left_out,
            ..LogFacts::default()
        }
    }
}
