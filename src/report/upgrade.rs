//! The upgrade verdict in words.

use itertools::Itertools;
use serde::Serialize;

use super::{count, text::name_list};
use crate::engine::{Answer, UpgradeVerdict};

/// The report's "Not checked" section has the full list.
const MAX_DOUBTS: usize = 5;

#[derive(Serialize)]
pub struct Wording {
    pub answer: Answer,
    pub headline: String,
    pub blockers: Vec<String>,
    pub doubts_heading: &'static str,
    pub doubts: Vec<String>,
}

impl From<UpgradeVerdict> for Wording {
    fn from(UpgradeVerdict { verdict, to, blockers, mut doubts, .. }: UpgradeVerdict) -> Self {
        let causes = blockers.iter().filter(|blocker| blocker.follows_from.is_empty()).count();
        let reason = match verdict {
            Answer::Go => "GO. No check that ran stands in its way.".to_owned(),
            Answer::Unknown => "UNKNOWN. No blocker was found in what could be read.".to_owned(),
            Answer::NoGo => {
                format!("NO-GO. Fix {} in this order:", count(causes.max(1), "problem"))
            }
        };
        let blockers = blockers.iter().map(|blocker| {
            let line = format!(
                "{}: {}",
                blocker.id,
                name_list(blocker.subjects.iter().map(String::as_str))
            );
            match blocker.follows_from.iter().join(", ") {
                causes if causes.is_empty() => line,
                causes => format!("{line} (follows from {causes})"),
            }
        });
        if doubts.len() > MAX_DOUBTS {
            let rest = doubts.split_off(MAX_DOUBTS);
            doubts.push(format!("and {} more", rest.len()));
        }
        Self {
            answer: verdict,
            headline: format!("Upgrade to {to}: {reason}"),
            blockers: blockers.collect(),
            doubts_heading: "What was not read could hide a blocker:",
            doubts,
        }
    }
}
