//! Findings that a team has decided to live with.

use jiff::civil::Date;
use serde::Serialize;

use super::Finding;
use crate::model::Facts;

#[derive(Clone, Debug)]
pub struct Acceptance {
    pub id: String,
    pub subject: String,
    pub terms: Terms,
    /// By today's date, not that of the facts, so that an old snapshot revives nothing.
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
            .filter(|it| it.id == finding.id && facts.is_name_of(&it.subject, &finding.subject))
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
