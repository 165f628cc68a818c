//! What is kept of a log: its failures and the messages that match a signature, masked.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Facts, Gap, Release, SourceState};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LogFacts {
    pub name: String,
    pub lines: usize,
    /// In the order of the log.
    pub hits: Vec<LogHit>,
    /// How many messages came after their class had reached its limit.
    pub left_out: usize,
    /// How many errors were followed by a recovery, or did not last.
    pub passed_errors: usize,
    /// `None` in a snapshot of format 1.
    pub content: Option<Content>,
}

/// What the start of a text has besides its messages.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// Such as "a journal". Empty if nothing in the text was recognised.
    pub shapes: Vec<String>,
    /// Someone has written of a failure in their own words.
    pub has_complaint: bool,
    /// Why the text may tell of a failure, even if none is found in it.
    pub doubt: Option<String>,
    pub major: Option<u16>,
    pub release: Option<Release>,
    /// The API objects, and each inventory. They are a part of the cluster, so they pass no check.
    pub pasted: Vec<Arc<Facts>>,
}

/// A log or a paste on its way to the diagnoser.
pub struct Text<R> {
    pub start: Vec<TextLine>,
    /// How many lines the start has ended. A text of only blank lines has none.
    pub newlines: usize,
    /// `None` if the start is all.
    pub rest: Option<R>,
    pub content: Content,
}

/// A line from the start of a text, without quoting, and with its wrapped parts joined.
#[derive(Clone, Debug)]
pub struct TextLine {
    pub number: usize,
    pub text: String,
    pub kind: LineKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LineKind {
    Output,
    /// A person wrote it.
    Prose,
    /// A table's row, a condition or a traceback that shows a fault, with its subject if that is known.
    Fault(Option<String>),
}

/// The first of the messages that say the same of the same hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogHit {
    pub line: usize,
    pub text: String,
    pub times: usize,
    /// Of the first and the last, as the log writes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<(String, String)>,
    #[serde(flatten)]
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Meaning {
    /// The Ansible task that failed.
    pub task: Option<String>,
    /// The hosts that failed it, or the one that wrote the journal line.
    pub reporters: Vec<String>,
    /// Of each `group`, the first that fits the release and the inventory names a class.
    pub candidates: Vec<Candidate>,
}

/// A signature that a message matched. It is copied here, so a snapshot outlives the signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    /// Empty if the message does not say whom it is about.
    pub hosts: Vec<String>,
    pub confirmed: bool,
    pub summary: Option<String>,
    pub advice: Option<String>,
    pub when: Option<When>,
    /// Signatures that match the same words of a message are rivals, and have the same number.
    #[serde(default)]
    pub group: usize,
    #[serde(default)]
    pub insight: Insight,
}

/// How much a candidate says about the cause.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Insight {
    /// Only that there is an error. A known class in the same text probably explains it.
    Error,
    /// That something has certainly failed.
    Failure,
    /// Who failed to do what, read from the chain of errors.
    Reading,
    #[default]
    Signature,
}

/// What a signature can ask for beyond a regular expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// The captures `host` and `other` differ, and only in letter case.
    NamesDifferByCase,
    /// The blamed host runs etcd and is no master.
    DedicatedEtcdHost,
}

impl Facts {
    /// For a report. A release that only a text names decides no check of the state.
    pub fn shown_release(&self) -> Option<Release> {
        self.release().or_else(|| self.logs.iter().find_map(|log| log.content.as_ref()?.release))
    }

    pub fn add_logs(&mut self, logs: Vec<LogFacts>) {
        if logs.is_empty() {
            return;
        }
        self.logs.extend(logs);
        self.sources.logs = match self.logs.iter().find(|log| log.lines == 0) {
            Some(LogFacts { name, .. }) => {
                SourceState::Failed(format!("{name} is empty; check the command that wrote it"))
            }
            None => {
                let names: Vec<_> = self.logs.iter().map(LogFacts::description).collect();
                SourceState::Read(names.join(", "))
            }
        };
    }
}

impl LogFacts {
    pub fn major(&self) -> Option<u16> {
        self.content.as_ref()?.major
    }

    pub fn pasted(&self) -> impl Iterator<Item = &Facts> {
        self.content.iter().flat_map(|it| &it.pasted).map(|it| &**it)
    }

    /// For a text in which no failure was found. It fails the scan if the text speaks of a failure.
    pub fn gap(&self) -> Option<Gap> {
        let content = self.content.as_ref()?;
        let reason = "it was not understood, since it has no output that ocp-fix knows; \
            ask for the output of the command that fails";
        if self.lines == 0 || !self.hits.is_empty() {
            None
        } else if content.shapes.is_empty() {
            let failed = content.has_complaint || content.doubt.is_some();
            Some(Gap { failed, ..Gap::left_out(&self.name, reason) })
        } else {
            let doubt = content.doubt.as_ref().filter(|_| content.pasted.is_empty())?;
            Some(Gap::failure(&self.name, doubt))
        }
    }

    fn description(&self) -> String {
        let shapes = self.content.iter().flat_map(|it| it.shapes.clone());
        let passed = (self.passed_errors > 0)
            .then(|| format!("errors that did not last: {}", self.passed_errors));
        let left_out = (self.left_out > 0)
            .then(|| format!("{} messages past the limit left out", self.left_out));
        match shapes.chain(passed).chain(left_out).join(", ").as_str() {
            "" => self.name.clone(),
            details => format!("{} ({details})", self.name),
        }
    }
}
