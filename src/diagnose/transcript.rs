//! Follows a log's tasks, to separate real failures from errors that were ignored or retried.

use std::{collections::HashSet, mem};

use aho_corasick::AhoCorasick;

use super::{
    failure::{Failure, Origin},
    marker::Marker,
    matcher::Matcher,
    message::{Message, name},
    tally::Tally,
};

pub struct Transcript<'a> {
    matcher: &'a Matcher<'a>,
    found: Tally,
    /// What earlier tasks printed. It is reported only if the run fails later.
    printed: Tally,
    task: Task,
    failure: Option<Failure>,
}

#[derive(Default)]
struct Task {
    name: Option<String>,
    failures: Tally,
    printed: Tally,
    /// It retried or ignored a failure, so errors in its output mean nothing unless it fails.
    expects_errors: bool,
}

impl<'a> Transcript<'a> {
    pub fn new(matcher: &'a Matcher) -> Self {
        Self {
            matcher,
            found: Tally::default(),
            printed: Tally::default(),
            task: Task::default(),
            failure: None,
        }
    }

    /// The next line to read must hold one of these. `None` inside a failure, where every line is
    /// read.
    pub fn cues(&self) -> Option<&'a AhoCorasick> {
        self.failure.is_none().then_some(&self.matcher.cues)
    }

    pub fn read(&mut self, number: usize, whole_line: &str) {
        let failure = self.failure.as_ref();
        let line = failure.map_or(whole_line, |it| it.without_prefix(whole_line));
        let prefix_length = whole_line.len() - line.len();
        let (mut done, mut journal) = (0, None);
        for (place, marker) in Marker::find_all(line) {
            self.read_text(number, &line[done..place.start], journal);
            if marker.may_be_quoted() && self.failure.as_ref().is_some_and(Failure::is_in_json) {
                done = place.start;
                continue;
            }
            self.end_failure();
            let before = &whole_line[..prefix_length + place.start];
            self.failure = self.follow(marker).map(|it| Failure::new(it, number, before));
            // A journal line keeps its head, for the time and the unit.
            (done, journal) = match marker {
                Marker::Journal(host) => (place.start, Some(host)),
                _ => (place.end, None),
            };
        }
        self.read_text(number, &line[done..], journal);
        if let Some(failure) = &mut self.failure
            && !failure.end_line(line.trim().is_empty())
        {
            self.end_failure();
        }
    }

    pub fn finish(mut self) -> Tally {
        self.end_failure();
        self.end_task();
        self.found
    }

    /// Returns the origin of the failure that the marker opens, if it opens one.
    fn follow(&mut self, marker: Marker) -> Option<Origin> {
        match marker {
            Marker::Failed(host) => return Some(Origin::Host(host.to_owned())),
            Marker::Error => return Some(Origin::Ansible),
            Marker::Summary => {
                self.end_task();
                return Some(Origin::Summary);
            }
            Marker::Task(name) => {
                self.end_task();
                self.task.name = Some(name.to_owned());
            }
            Marker::Recap => {
                self.end_task();
                self.printed = Tally::default();
            }
            Marker::Ignoring => {
                self.task.failures.forget_last_reporter();
                self.task.expects_errors = true;
            }
            Marker::Retrying => self.task.expects_errors = true,
            Marker::Journal(_) | Marker::Other => {}
        }
        None
    }

    fn read_text(&mut self, line: usize, mut text: &str, journal: Option<&str>) {
        if let Some(failure) = &mut self.failure {
            let Some(rest) = failure.push(text) else {
                return;
            };
            text = rest;
            self.end_failure();
        }
        let message = Message {
            line,
            task: None,
            reporters: Vec::from_iter(journal),
            text,
            is_failure: false,
        };
        let tally = if self.task.name.is_some() && journal.is_none() {
            &mut self.task.printed
        } else {
            &mut self.found
        };
        self.matcher.record(&message, tally);
    }

    fn end_failure(&mut self) {
        let Some(failure) = self.failure.take() else {
            return;
        };
        let Some(mut message) = failure.message(self.task.name.as_deref()) else {
            return;
        };
        if failure.origin == Origin::Summary {
            // The summary repeats, in fewer words, the failures that the log still holds.
            let task = name(message.task.unwrap_or_default());
            let known: HashSet<_> = self.found.reporters_of(&task).collect();
            message.reporters.retain(|host| !known.contains(host));
            if message.reporters.is_empty() {
                return;
            }
        }
        self.matcher.record(&message, &mut self.task.failures);
    }

    fn end_task(&mut self) {
        let mut task = mem::take(&mut self.task);
        if !task.failures.is_empty() {
            self.found.absorb(&mut task.failures);
            self.found.absorb(&mut task.printed);
            self.found.absorb(&mut self.printed);
        } else if !task.expects_errors && !task.printed.is_empty() {
            self.printed.absorb(&mut task.printed);
        }
    }
}
