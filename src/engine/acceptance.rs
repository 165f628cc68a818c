//! Findings that a team has decided to live with.

use jiff::civil::Date;
use serde::Serialize;

use super::{Assessment, Finding, Selection};
use crate::model::Facts;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Acceptance {
    pub id: String,
    pub subject: String,
    /// Its id or CA, as a report shows it. `None` for every cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    /// By today's date, not that of the facts, so that an old snapshot revives nothing.
    #[serde(skip)]
    pub has_expired: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Terms {
    pub reason: String,
    /// The last day on which the acceptance holds.
    pub expires: Option<Date>,
}

#[derive(Debug, Serialize)]
pub struct Accepted {
    #[serde(flatten)]
    pub finding: Finding,
    #[serde(flatten)]
    pub terms: Terms,
}

impl Acceptance {
    pub fn is_for(&self, facts: &Facts) -> bool {
        self.cluster.as_deref().is_none_or(|own| {
            facts.cluster_id() == Some(own)
                || facts.authorities().iter().any(|ca| ca.to_string() == own)
        })
    }

    fn matches(&self, finding: &Finding, facts: &Facts) -> bool {
        self.id == finding.id
            && facts.is_name_of(&self.subject, &finding.subject)
            && self.is_for(facts)
    }
}

/// Those that have no finding, although their check has read all that it needs.
pub fn unmatched(selection: &Selection, assessment: &Assessment, facts: &Facts) -> Vec<Acceptance> {
    let findings =
        assessment.findings.iter().chain(assessment.accepted.iter().map(|it| &it.finding));
    let is_unmatched = |it: &&Acceptance| {
        it.is_for(facts)
            && assessment.checked.contains(&it.id)
            && !selection.narrows(&it.id)
            && !assessment.not_checked.iter().any(|gap| gap.ids.contains(&it.id))
            && !findings.clone().any(|finding| it.matches(finding, facts))
    };
    selection.accepted.iter().filter(is_unmatched).cloned().collect()
}

impl Terms {
    /// The reason, and for how long it holds.
    pub fn in_force(&self) -> String {
        match self.expires {
            Some(day) => format!("{} (until {day})", self.reason),
            None => self.reason.clone(),
        }
    }

    pub fn lapsed(&self) -> String {
        let when = self.expires.map(|day| format!(" after {day}"));
        format!(
            "Its acceptance expired{}, so it counts again. The reason was: {}",
            when.unwrap_or_default(),
            self.reason
        )
    }
}

/// Takes the accepted findings out, and marks those whose acceptance has expired.
pub fn take_accepted(
    findings: &mut Vec<Finding>,
    acceptances: &[Acceptance],
    facts: &Facts,
) -> Vec<Accepted> {
    let mut accepted = Vec::new();
    for mut finding in std::mem::take(findings) {
        let acceptance = acceptances
            .iter()
            .filter(|it| it.matches(&finding, facts))
            .min_by_key(|it| it.has_expired);
        match acceptance {
            Some(it) if !it.has_expired => {
                accepted.push(Accepted { finding, terms: it.terms.clone() })
            }
            lapsed => {
                finding.expired_acceptance = lapsed.map(|it| it.terms.clone());
                findings.push(finding);
            }
        }
    }
    accepted
}
