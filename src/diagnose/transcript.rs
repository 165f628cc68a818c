//! Follows a log's tasks, to separate real failures from errors that were ignored or retried.

use std::{collections::HashSet, mem};

use aho_corasick::AhoCorasick;

use super::{
    failure::{Failure, Origin},
    grade::{Grade, grade, is_recovery},
    marker::Marker,
    matcher::Matcher,
    message::{Message, name},
    tally::{Ending, MOST_PER_CLASS, Recoveries, Tally},
};
use crate::model::{LineKind, LogFacts, TextLine};

pub struct Transcript<'a> {
    matcher: &'a Matcher<'a>,
    found: Tally,
    /// What earlier tasks printed. It is reported only if the run fails later.
    printed: Tally,
    task: Task,
    failure: Option<Failure>,
    /// The lines of the last two recaps. A recap speaks only of the run since the one before it.
    recaps: [usize; 2],
    /// The rows of recaps that count a failure.
    failed_hosts: Vec<(usize, String)>,
    has_failure: bool,
    recoveries: Recoveries,
}

#[derive(Default)]
struct Task {
    name: Option<String>,
    failures: Tally,
    printed: Tally,
    /// It retried or ignored a failure, so errors in its output mean nothing unless it fails.
    expects_errors: bool,
    /// The line of its last retry, while no result has followed that.
    retrying_at: Option<usize>,
    has_result: bool,
}

impl Task {
    /// A paste may have lost the task's header.
    fn has_begun(&self) -> bool {
        self.name.is_some() || self.has_result
    }
}

impl<'a> Transcript<'a> {
    pub fn new(matcher: &'a Matcher) -> Self {
        Self {
            matcher,
            found: Tally::default(),
            printed: Tally::default(),
            task: Task::default(),
            failure: None,
            recaps: [0; 2],
            failed_hosts: Vec::new(),
            has_failure: false,
            recoveries: Recoveries::default(),
        }
    }

    /// The next line to read must hold one of these. `None` inside a failure or a retry, where
    /// every line is read.
    pub fn cues(&self) -> Option<&'a AhoCorasick> {
        (self.failure.is_none() && self.task.retrying_at.is_none()).then(|| self.matcher.cues())?
    }

    pub fn read_line(&mut self, TextLine { number, text, kind }: &TextLine) {
        match kind {
            LineKind::Output => self.read(*number, text, false),
            LineKind::Prose => self.read(*number, text, true),
            // Inside a task's result, a table or a traceback is a part of that result.
            LineKind::Fault(_) if self.failure.as_ref().is_some_and(|it| it.takes(text)) => {
                self.read(*number, text, false)
            }
            LineKind::Fault(subject) => {
                self.end_failure();
                let reporters = Vec::from_iter(subject.as_deref());
                let is_about_its_reporter = subject.is_some();
                let message = Message {
                    line: *number,
                    task: None,
                    reporters,
                    text,
                    grade: Some(Grade::Certain),
                    is_about_its_reporter,
                };
                let tally =
                    if self.task.has_begun() { &mut self.task.printed } else { &mut self.found };
                self.matcher.record(&message, tally);
            }
        }
    }

    pub fn read(&mut self, number: usize, whole_line: &str, is_prose: bool) {
        let failure = self.failure.as_ref();
        let line = failure.map_or(whole_line, |it| it.without_prefix(whole_line));
        let prefix_length = whole_line.len() - line.len();
        let (mut done, mut journal) = (0, None);
        for (place, marker) in Marker::find_all(line) {
            self.read_text(number, &line[done..place.start], journal, is_prose);
            let is_of_failure = |it: &Failure| match marker {
                Marker::Result => it.is_open(),
                _ => marker.may_be_quoted() && it.is_in_json(),
            };
            if self.failure.as_ref().is_some_and(is_of_failure) {
                done = place.start;
                continue;
            }
            self.end_failure();
            let before = &whole_line[..prefix_length + place.start];
            self.failure = self.follow(number, marker).map(|it| Failure::new(it, number, before));
            // A journal line keeps its head, for the time and the unit.
            (done, journal) = match marker {
                Marker::Journal(host) => (place.start, Some(host)),
                _ => (place.end, None),
            };
        }
        self.read_text(number, &line[done..], journal, is_prose);
        if let Some(failure) = &mut self.failure
            && !failure.end_line(line.trim().is_empty())
        {
            self.end_failure();
        }
    }

    pub fn finish(mut self, lines: usize, has_complaint: bool) -> LogFacts {
        self.end_failure();
        if let Some(line) = self.task.retrying_at.filter(|_| self.task.failures.is_empty()) {
            let text = "the text ends while this task is still retrying";
            self.record_failure(line, self.task.name.clone().as_deref(), Vec::new(), text);
        }
        // No recap has said that the run ended well, so what the last tasks printed may be the failure.
        if has_complaint || !(self.task.has_result || self.task.expects_errors) {
            self.found.absorb(&mut self.task.printed);
        }
        if has_complaint {
            self.found.absorb(&mut self.printed);
        }
        self.end_task();
        if !self.has_failure {
            for (line, host) in mem::take(&mut self.failed_hosts) {
                self.record_failure(
                    line,
                    None,
                    vec![&host],
                    "the recap counts a failed task, which is not in the text",
                );
            }
            self.end_task();
        }
        self.found.into_facts(&Ending { lines, recoveries: self.recoveries, has_complaint })
    }

    fn record_failure(
        &mut self,
        line: usize,
        task: Option<&str>,
        reporters: Vec<&str>,
        text: &str,
    ) {
        let message = Message {
            line,
            task,
            reporters,
            text,
            grade: Some(Grade::Certain),
            is_about_its_reporter: false,
        };
        self.matcher.record(&message, &mut self.task.failures);
    }

    /// Returns the origin of the failure that the marker opens, if it opens one.
    fn follow(&mut self, line: usize, marker: Marker) -> Option<Origin> {
        match marker {
            Marker::Failed(host) => {
                self.task.retrying_at = None;
                return Some(Origin::Host(host.to_owned()));
            }
            Marker::Result => return Some(Origin::Host(String::new())),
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
                self.recaps = [self.recaps[1], line];
            }
            // A rescue block has handled whatever the host failed.
            Marker::Outcome { host, has_failed: false } => {
                self.found.forget_tasks_of(host, self.recaps[0])
            }
            Marker::Outcome { host, has_failed: true }
                if self.failed_hosts.len() < MOST_PER_CLASS =>
            {
                self.failed_hosts.push((line, host.to_owned()))
            }
            Marker::Ignoring => {
                self.task.failures.forget_last_reporter();
                self.task.expects_errors = true;
            }
            Marker::Retrying(name) => {
                (self.task.expects_errors, self.task.retrying_at) = (true, Some(line));
                self.task.name.get_or_insert_with(|| name.to_owned());
            }
            Marker::Succeeded => (self.task.retrying_at, self.task.has_result) = (None, true),
            Marker::Outcome { .. } | Marker::Journal(_) | Marker::Other => {}
        }
        None
    }

    fn read_text(&mut self, line: usize, mut text: &str, journal: Option<&str>, is_prose: bool) {
        if let Some(failure) = &mut self.failure {
            let Some(rest) = failure.push(text) else {
                return;
            };
            text = rest;
            self.end_failure();
        }
        if text.trim().is_empty() {
            return;
        } else if is_recovery(text) {
            self.recoveries.note(journal, line);
        }
        let is_printed = self.task.has_begun() && journal.is_none() && !is_prose;
        // A person's own words, and the data that tasks print, are full of words such as "failed".
        let least = if is_prose || is_printed { Grade::Logged } else { Grade::Hint };
        let grade = grade(text).filter(|it| *it >= least);
        let reporters = Vec::from_iter(journal);
        let message =
            Message { line, task: None, reporters, text, grade, is_about_its_reporter: false };
        let tally = if is_printed { &mut self.task.printed } else { &mut self.found };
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
            self.has_failure = true;
            self.found.absorb(&mut task.failures);
            self.found.absorb(&mut task.printed);
            self.found.absorb(&mut self.printed);
        } else if !task.expects_errors && !task.printed.is_empty() {
            self.printed.absorb(&mut task.printed);
        }
    }
}
