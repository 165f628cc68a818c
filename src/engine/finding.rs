use std::fmt::Display;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confidence, Terms};
use crate::{
    formats::inventory::{InventoryHost, Location, Variable},
    model::{Host, Release},
    plan::Risk,
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Evidence {
    pub source: String,
    pub line: Option<usize>,
    pub text: String,
    /// The summary has its gist, so a terminal leaves it out of a finding that has a cause.
    #[serde(skip)]
    pub is_detail: bool,
}

impl Evidence {
    pub fn new(source: impl Display, text: impl Into<String>) -> Self {
        Self { source: source.to_string(), line: None, text: text.into(), is_detail: false }
    }

    pub fn in_file(host: &Host, path: &str, text: impl Into<String>) -> Self {
        let copy = host.given_files.get(path).cloned();
        Self::new(copy.unwrap_or_else(|| format!("{}:{path}", host.subject())), text)
    }

    /// The source, with the line if there is one.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.source),
            None => self.source.clone(),
        }
    }

    pub fn in_inventory(at: &Location, text: &str) -> Self {
        Self::new(&at.file, text).at(at.line)
    }

    /// Where the inventory lists the host: in this group if it does so directly, or else anywhere.
    pub fn listing(host: &InventoryHost, group: &str) -> Option<Self> {
        let listing = host.listings().iter().find_or_first(|listing| listing.group == group)?;
        Some(Self::in_inventory(&listing.at, &listing.text))
    }

    /// Takes in another extract of its own line, such as a second variable of a host.
    fn absorb(&mut self, extract: &str) {
        let shared = extract
            .split_inclusive(' ')
            .next()
            .filter(|first| self.text.starts_with(first.trim_end()))
            .unwrap_or_default();
        let rest = &extract[shared.len()..];
        if !self.text.contains(rest) {
            self.text = format!("{} {rest}", self.text);
        }
    }

    pub fn into_detail(self) -> Self {
        Self { is_detail: true, ..self }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl From<&Variable> for Evidence {
    fn from(variable: &Variable) -> Self {
        Self::in_inventory(&variable.at, &variable.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FindingRef {
    pub id: String,
    pub subject: String,
}

/// A check gives the subject, summary and evidence. The rest comes from its runbook and its plan.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub id: String,
    /// At most the check's own.
    pub severity: Severity,
    pub confidence: Confidence,
    pub subject: String,
    /// Reports group the subjects that share this, so it does not name the subject.
    pub summary: String,
    pub blocks_upgrade: bool,
    pub caused_by: Vec<FindingRef>,
    /// Findings that explain this one, if they are made. See [`Self::following`].
    #[serde(skip)]
    pub may_follow: Vec<FindingRef>,
    pub evidence: Vec<Evidence>,
    /// The last lines of what fails. The engine diagnoses them, and puts some into `evidence`.
    #[serde(skip)]
    pub log: Option<(String, Vec<String>)>,
    /// The error of what fails, which the evidence has already. The engine diagnoses it.
    #[serde(skip)]
    pub message: Option<String>,
    /// With `--upgrade-to`, the first release whose upgrade it concerns. `None` if it is a fault now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hop: Option<Release>,
    /// If the release is not known and this holds on only some of the possible ones, those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<Release>,
    /// It was found by assuming each possible release. A fix needs the real one, so none is planned.
    #[serde(skip)]
    pub assumes_release: bool,
    /// It says only that the target is more than one upgrade away.
    #[serde(skip)]
    pub is_about_the_path: bool,
    /// How far the update has got that it reports as stuck. A report opens with this.
    #[serde(skip)]
    pub progress: Option<String>,
    pub fix: Risk,
    /// Only a log shows it, so there is no state to plan a fix from.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub log_only: bool,
    /// What to do, where ocp-fix cannot do it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expired_acceptance: Option<Terms>,
    /// The report in `--baseline` has it, and no less serious.
    #[serde(rename = "in_baseline", skip_serializing_if = "std::ops::Not::not")]
    pub is_in_baseline: bool,
}

impl Finding {
    pub fn new(subject: impl Display, summary: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            severity: Severity::Critical,
            confidence: Confidence::Confirmed,
            subject: subject.to_string(),
            summary: summary.into(),
            blocks_upgrade: true,
            caused_by: Vec::new(),
            may_follow: Vec::new(),
            evidence: Vec::new(),
            log: None,
            message: None,
            hop: None,
            releases: Vec::new(),
            assumes_release: false,
            is_about_the_path: false,
            progress: None,
            fix: Risk::Manual,
            log_only: false,
            advice: None,
            expired_acceptance: None,
            is_in_baseline: false,
        }
    }

    /// A line is shown once, however many of its settings are at fault.
    pub fn with(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        for new in evidence {
            match self.evidence.iter_mut().find(|old| {
                new.line.is_some() && (&old.source, old.line) == (&new.source, new.line)
            }) {
                Some(old) => old.absorb(&new.text),
                None => self.evidence.push(new),
            }
        }
        self
    }

    pub fn with_log(self, source: impl Display, lines: &[String]) -> Self {
        Self { log: (!lines.is_empty()).then(|| (source.to_string(), lines.to_vec())), ..self }
    }

    pub fn with_message(self, message: impl Display) -> Self {
        Self { message: Some(message.to_string()), ..self }
    }

    /// Names possible causes by id and subject, the likeliest first. One counts only if it is
    /// reported earlier: by a check in the runbook's `after`, or by this check before this finding.
    pub fn following(
        mut self,
        causes: impl IntoIterator<Item = (&'static str, impl Display)>,
    ) -> Self {
        let causes = causes.into_iter();
        self.may_follow.extend(
            causes.map(|(id, subject)| FindingRef {
                id: id.to_owned(),
                subject: subject.to_string(),
            }),
        );
        self
    }

    /// What only a log shows, and the state denies, explains nothing.
    pub fn can_explain(&self) -> bool {
        !self.log_only || self.severity > Severity::Info
    }

    pub fn suspected(self) -> Self {
        Self { confidence: Confidence::Suspected, ..self }
    }

    pub fn at_most(self, severity: Severity) -> Self {
        Self { severity: self.severity.min(severity), ..self }
    }

    /// For a check whose runbook blocks an upgrade, and only some of whose findings do.
    pub fn blocking_if(self, blocks_upgrade: bool) -> Self {
        Self { blocks_upgrade, ..self }
    }

    pub fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// What a reader must know besides the summary.
    pub fn cautions(&self) -> Vec<String> {
        let lapsed = self.expired_acceptance.iter().map(Terms::lapsed);
        let known = self.is_in_baseline.then(|| "It is in the baseline.".to_owned());
        self.advice.iter().cloned().chain(lapsed).chain(known).collect()
    }

    pub fn reference(&self) -> FindingRef {
        FindingRef { id: self.id.clone(), subject: self.subject.clone() }
    }
}
