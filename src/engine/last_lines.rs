//! Diagnoses the last log lines of a failing service or pod, with the signatures that `--log` uses.

use std::cell::OnceCell;

use itertools::Itertools;

use super::{Catalog, Evidence, Finding, FindingRef};
use crate::{
    diagnose::{Matcher, UNRECOGNISED, read_log},
    formats::program::Program,
    model::{Candidate, Facts},
};

const LINES_SHOWN: usize = 5;

pub struct Diagnoser<'a> {
    catalog: &'a Catalog,
    facts: &'a Facts,
    /// Most scans have no failing service, and do not build it.
    matcher: OnceCell<Option<Matcher<'a>>>,
}

impl<'a> Diagnoser<'a> {
    pub fn new(catalog: &'a Catalog, facts: &'a Facts) -> Self {
        Self { catalog, facts, matcher: OnceCell::new() }
    }

    /// Shows the last lines, and the latest line that has a known meaning.
    ///
    /// That line may be from an earlier failure, so it makes no finding of its own.
    pub fn add_to(&self, finding: &mut Finding) {
        let Some((source, lines)) = finding.log.take() else { return };
        let known = self.latest_known(&lines);
        let first_shown = lines.len().saturating_sub(LINES_SHOWN);
        let earlier = known.iter().map(|(line, _)| *line).filter(|line| *line < first_shown);
        let shown = earlier.chain(first_shown..lines.len()).map(|line| &lines[line]);
        finding.evidence.extend(shown.map(|text| Evidence::new(&source, text)));

        let Some((_, Candidate { id, summary, .. })) = known else { return };
        let meaning = summary.unwrap_or_else(|| "it has a known message".to_owned());
        let diagnosis = format!("Its log suggests that {meaning}; see `{Program} explain {id}`.");
        finding.advice = Some([diagnosis].into_iter().chain(finding.advice.take()).join(" "));
        finding.may_follow.push(FindingRef { id, subject: finding.subject.clone() });
    }

    /// The line's position, and what it means.
    fn latest_known(&self, lines: &[String]) -> Option<(usize, Candidate)> {
        let matcher = self.matcher.get_or_init(|| Matcher::new(self.catalog.signatures()).ok());
        let matcher = matcher.as_ref()?;
        let applies = |it: &Candidate| {
            it.id != UNRECOGNISED
                && self.catalog.get(&it.id).is_ok_and(|it| it.applies(self.facts) != Some(false))
        };
        let hits = read_log(lines.join("\n").as_bytes(), matcher).ok()?.hits;
        hits.into_iter().rev().find_map(|hit| {
            Some((hit.line.checked_sub(1)?, hit.meaning.candidates.into_iter().find(applies)?))
        })
    }
}
