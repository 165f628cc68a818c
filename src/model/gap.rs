//! What could not be read.

use serde::{Deserialize, Serialize};

use super::{Fact, Facts, Host, Source, SourceState};

/// Something that a check could not look at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub subject: String,
    pub reason: String,
    /// False for what was left out on purpose.
    pub failed: bool,
    /// It writes what is missing to a file that `--from` reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// A question that the facts cannot answer.
///
/// The engine gives it its meaning: not checked in a scan, a doubt in a verdict, a refusal in a
/// plan, and an unproven fix after one.
#[derive(Debug, thiserror::Error)]
#[error("{} could not be read: {}", .0.subject, .0.reason)]
pub struct Unknown(pub(super) Gap);

impl Gap {
    pub fn left_out(subject: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { subject: subject.into(), reason: reason.into(), failed: false, command: None }
    }

    pub fn failure(subject: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { failed: true, ..Self::left_out(subject, reason) }
    }

    pub fn not_collected(subject: String) -> Self {
        Self::left_out(subject, "not collected")
    }

    pub(super) fn settled_by(self, command: String) -> Self {
        Self { command: Some(command), ..self }
    }

    /// The user left a whole source out, as with `--offline`.
    pub fn is_source_left_out(&self) -> bool {
        !self.failed && Source::ALL.iter().any(|source| source.name() == self.subject)
    }

    pub(super) fn in_source(subject: &str, state: &SourceState) -> Option<Self> {
        match state {
            SourceState::Read(_) => None,
            SourceState::LeftOut(reason) => Some(Self::left_out(subject, reason)),
            SourceState::Failed(reason) => Some(Self::failure(subject, reason)),
        }
    }

    pub(super) fn in_fact<T>(subject: &str, fact: &Fact<T>) -> Option<Self> {
        match fact {
            Fact::Known(_) | Fact::Absent => None,
            Fact::Unknown(reason) => Some(Self::failure(subject, reason)),
            Fact::NotCollected => Some(Self::not_collected(subject.to_owned())),
        }
    }
}

impl Host {
    /// Why one of this host's facts is not known.
    pub fn gap<T>(&self, fact: &Fact<T>) -> Option<Gap> {
        Gap::in_source(self.subject(), &self.state).or_else(|| Gap::in_fact(self.subject(), fact))
    }
}

impl Facts {
    pub fn source_gap(&self, source: Source) -> Option<Gap> {
        Gap::in_source(source.name(), self.sources.of(source))
    }

    /// OpenShift 4 has no use for hosts or an inventory, so nothing is lost without them.
    pub fn is_irrelevant(&self, gap: &Gap) -> bool {
        let sources = [Source::Hosts, Source::Inventory].map(Source::name);
        self.cluster.is_openshift_4 && !gap.failed && sources.contains(&gap.subject.as_str())
    }
}
