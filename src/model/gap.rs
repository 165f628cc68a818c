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
}

/// A question that the facts cannot answer.
///
/// The engine gives it its meaning: not checked in a scan, a doubt in a verdict, a refusal in a
/// plan, and an unproven fix after one.
#[derive(Debug, thiserror::Error)]
#[error("{} could not be read: {}", .0.subject, .0.reason)]
pub struct Unknown(pub(super) Gap);

impl Gap {
    pub fn not_collected(subject: String) -> Self {
        Self { subject, reason: "not collected".to_owned(), failed: false }
    }

    /// The user left a whole source out, as with `--offline`.
    pub fn is_source_left_out(&self) -> bool {
        !self.failed && Source::ALL.iter().any(|source| source.name() == self.subject)
    }

    fn in_source(subject: &str, state: &SourceState) -> Option<Self> {
        let (reason, failed) = match state {
            SourceState::Read(_) => return None,
            SourceState::LeftOut(reason) => (reason.clone(), false),
            SourceState::Failed(reason) => (reason.clone(), true),
        };
        Some(Self { subject: subject.to_owned(), reason, failed })
    }

    pub(super) fn in_fact<T>(subject: &str, fact: &Fact<T>) -> Option<Self> {
        match fact {
            Fact::Known(_) | Fact::Absent => None,
            Fact::Unknown(reason) => Self::in_source(subject, &SourceState::Failed(reason.clone())),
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
