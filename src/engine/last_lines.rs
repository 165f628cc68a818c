//! Diagnoses the error or the last log lines of what fails, in the same way as `--log` does.

use std::cell::OnceCell;

use itertools::Itertools;

use super::{Catalog, Evidence, Finding, FindingRef};
use crate::{
    diagnose::{Matcher, UNRECOGNISED, read_failures},
    formats::program::Program,
    model::{Candidate, Facts, Insight},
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
        let (source, lines) = finding.log.take().unwrap_or_default();
        let first_shown = lines.len().saturating_sub(LINES_SHOWN);
        // An earlier line may be from a start, so it counts only if it has a known class.
        let in_log = self
            .latest_known(&lines, &finding.id)
            .filter(|(_, it)| it.id != UNRECOGNISED)
            .or_else(|| {
                let (line, reading) = self.latest_known(&lines[first_shown..], &finding.id)?;
                Some((first_shown + line, reading))
            });
        let earlier = in_log.iter().map(|(line, _)| *line).filter(|line| *line < first_shown);
        let shown = earlier.chain(first_shown..lines.len()).map(|line| &lines[line]);
        finding.evidence.extend(shown.map(|text| Evidence::new(&source, text)));

        let message = Vec::from_iter(finding.message.take());
        let what = if in_log.is_some() { "log" } else { "message" };
        let known = in_log.or_else(|| self.latest_known(&message, &finding.id));
        let Some((_, Candidate { id, summary, advice, .. })) = known else { return };
        if id == finding.id && finding.advice.is_some() {
            return;
        }
        let meaning = summary.unwrap_or_else(|| "it has a known message".to_owned());
        let diagnosis = match advice.filter(|_| id == UNRECOGNISED || id == finding.id) {
            Some(advice) => format!("Its {what} suggests that {meaning}. {advice}"),
            None => format!("Its {what} suggests that {meaning}; see `{Program} explain {id}`."),
        };
        finding.advice = Some([diagnosis].into_iter().chain(finding.advice.take()).join(" "));
        finding.may_follow.push(FindingRef { id, subject: finding.subject.clone() });
    }

    /// The line's position, and what it means. A known class counts for more than a reading.
    fn latest_known(&self, lines: &[String], own_id: &str) -> Option<(usize, Candidate)> {
        lines.first()?;
        let matcher = self.matcher.get_or_init(|| Matcher::new(self.catalog.signatures()).ok());
        let applies = |it: &Candidate| {
            it.insight >= Insight::Reading
                && (it.summary.is_some() || it.id != own_id)
                && self.catalog.get(&it.id).is_ok_and(|it| it.applies(self.facts) != Some(false))
        };
        let hits = read_failures(lines, matcher.as_ref()?).hits.into_iter();
        let known = hits.filter_map(|hit| {
            Some((hit.line.checked_sub(1)?, hit.meaning.candidates.into_iter().find(applies)?))
        });
        known.max_by_key(|(_, it)| (it.id != UNRECOGNISED, it.insight))
    }
}
