//! Gathers the text of one Ansible failure, over however many lines it takes.

use std::sync::LazyLock;

use regex::Regex;

use super::{grade::Grade, message::Message};

/// Large enough for the result of `oc get nodes` in a medium-sized cluster.
const MAX_TEXT: usize = 2 << 20;
const MAX_PREFIX: usize = 200;
/// The `debug` callback and Ansible 1 print these after a result's JSON.
const SECTIONS: [&str; 7] =
    ["Traceback (most", "MSG:", "msg:", "stderr:", "STDOUT:", "STDERR:", "MODULE_STDERR:"];

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(.*?)\sPlay:.*?\sTask:(.*?)\sMessage:(.*)").expect("a valid pattern")
});

pub struct Failure {
    pub origin: Origin,
    line: usize,
    /// What Vagrant, a CI server or `log_path` put before the first line.
    prefix: String,
    text: String,
    phase: Phase,
}

#[derive(PartialEq)]
pub enum Origin {
    Host(String),
    Ansible,
    Summary,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Prose { after_arrow: bool },
    Json { depth: usize },
    String { depth: usize, escaped: bool },
    AfterJson,
    Sections,
}

impl Phase {
    fn after(self, c: char) -> Self {
        let string = |depth, escaped| Self::String { depth, escaped };
        match (self, c) {
            (Self::Prose { after_arrow: true }, '{') => Self::Json { depth: 1 },
            (Self::Prose { .. }, ' ') => self,
            (Self::Prose { .. }, _) => Self::Prose { after_arrow: c == '>' },
            (Self::Json { depth }, '{') => Self::Json { depth: depth + 1 },
            (Self::Json { depth: 1 }, '}') => Self::AfterJson,
            (Self::Json { depth }, '}') => Self::Json { depth: depth - 1 },
            (Self::Json { depth }, '"') => string(depth, false),
            (Self::String { depth, escaped }, '"') if !escaped => Self::Json { depth },
            (Self::String { depth, escaped }, _) => string(depth, !escaped && c == '\\'),
            _ => self,
        }
    }
}

impl Failure {
    pub fn new(origin: Origin, line: usize, before: &str) -> Self {
        let prefix = Some(before.trim_end()).filter(|it| it.len() <= MAX_PREFIX);
        Self {
            origin,
            line,
            prefix: prefix.unwrap_or_default().to_owned(),
            text: String::new(),
            phase: Phase::Prose { after_arrow: false },
        }
    }

    /// Digits may differ from the first line's, as they do in a timestamp.
    pub fn without_prefix<'a>(&self, line: &'a str) -> &'a str {
        let is_alike = |(a, b): (u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        match line.split_at_checked(self.prefix.len()) {
            Some((head, rest)) if head.bytes().zip(self.prefix.bytes()).all(is_alike) => {
                let has_prefix = !head.is_empty();
                rest.strip_prefix(' ').filter(|_| has_prefix).unwrap_or(rest)
            }
            _ => line,
        }
    }

    /// Whether the next line belongs to it, whatever that says.
    pub fn is_open(&self) -> bool {
        self.phase != Phase::AfterJson
    }

    pub fn takes(&self, line: &str) -> bool {
        self.is_open() || starts_section(line)
    }

    pub fn is_in_json(&self) -> bool {
        matches!(self.phase, Phase::Json { .. } | Phase::String { .. })
    }

    /// Reads the part of `text` that belongs to this failure. If the failure ends there, returns
    /// what follows it.
    pub fn push<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let mut rest = text.chars();
        while self.phase != Phase::AfterJson
            && let Some(c) = rest.next()
        {
            self.phase = self.phase.after(c);
        }
        let rest = rest.as_str();
        if starts_section(rest) {
            self.phase = Phase::Sections;
        } else if !rest.trim().is_empty() {
            self.text.push_str(&text[..text.len() - rest.len()]);
            return Some(rest);
        }
        self.text.push_str(text);
        None
    }

    /// Whether the failure may continue after this line.
    pub fn end_line(&mut self, is_blank: bool) -> bool {
        self.text.push('\n');
        let spans_blanks = matches!(self.phase, Phase::AfterJson | Phase::Sections);
        self.text.len() < MAX_TEXT && (spans_blanks || !is_blank)
    }

    /// `None` for what only looked like an entry of the summary.
    pub fn message<'a>(&'a self, task: Option<&'a str>) -> Option<Message<'a>> {
        let (reporters, task, text) = match &self.origin {
            Origin::Host(host) => (
                Vec::from_iter(Some(host.as_str()).filter(|it| !it.is_empty())),
                task,
                self.text.as_str(),
            ),
            Origin::Ansible => (Vec::new(), None, self.text.as_str()),
            Origin::Summary => {
                let (_, [hosts, task, text]) = SUMMARY.captures(&self.text)?.extract();
                let hosts = hosts.split(',').map(str::trim);
                (hosts.collect(), Some(task.trim()), text)
            }
        };
        Some(Message {
            line: self.line,
            task,
            reporters,
            text,
            grade: Some(Grade::Certain),
            is_about_its_reporter: false,
        })
    }
}

fn starts_section(text: &str) -> bool {
    SECTIONS.iter().any(|it| text.trim_start().starts_with(it))
}
