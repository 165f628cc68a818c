//! Runs the checks on the objects and the inventories of a paste.
//!
//! They are a part of a cluster at an unknown time. So they can show a fault, and they neither pass a
//! check nor give a fix its facts.

use itertools::Itertools;

use super::{Catalog, Finding, Selection, Severity, assess, logged::quote};
use crate::{model::LogFacts, plan::Risk};

const MOST_EVIDENCE: usize = 3;

pub fn findings<'a>(catalog: &'a Catalog, log: &'a LogFacts) -> impl Iterator<Item = Finding> + 'a {
    let all = log.pasted().flat_map(|facts| assess(catalog, facts, &Selection::default()).findings);
    let hits = log.hits.iter().into_group_map_by(|hit| hit.meaning.reporters.first());
    all.filter(|it| it.severity > Severity::Info).map(move |mut finding| {
        // A row has no times, so the check's own evidence would have wrong ones.
        if let Some(hits) = hits.get(&Some(&finding.subject))
            && finding.evidence.iter().all(|it| it.line.is_none())
        {
            finding.evidence = hits.iter().take(MOST_EVIDENCE).map(|hit| quote(log, hit)).collect();
        }
        finding.may_follow = std::mem::take(&mut finding.caused_by);
        Finding { log_only: true, fix: Risk::Manual, hop: None, progress: None, ..finding }
    })
}
