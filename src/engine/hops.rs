//! Says which upgrade on the way to the target each finding belongs to.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Entry, Finding, Severity};
use crate::model::Facts;

/// Runs the check as if no upgrade were planned, and then for each stop in turn. A finding belongs
/// to the first of these runs that makes it.
pub fn assign(entry: &Entry, facts: &Facts, findings: &mut [Finding]) {
    let path = facts.upgrade_path().unwrap_or_default();
    let Some((last, earlier)) = path.split_last() else { return };
    let mut open = findings.iter_mut().collect_vec();
    for target in [None].into_iter().chain(earlier.iter().copied().map(Some)) {
        let cx = facts.cx().with_target(target);
        if open.is_empty() || !entry.applies_to(cx.releases_at_stake()).unwrap_or(true) {
            continue;
        }
        let check = entry.check.filter(|check| check.can_judge(cx));
        let found = check.and_then(|check| check.detect(cx).ok()).unwrap_or_default();
        let severities: HashMap<_, _> =
            found.iter().rev().map(|it| (&it.subject, it.severity)).collect();
        open.retain_mut(|finding| {
            let counts = |severity: &Severity| {
                *severity > Severity::Info || finding.severity == Severity::Info
            };
            finding.hop = target;
            !(finding.log_only || severities.get(&finding.subject).is_some_and(counts))
        });
    }
    open.into_iter().for_each(|finding| finding.hop = Some(*last));
}

impl Finding {
    /// Whether another upgrade has to be done before the one that it concerns.
    pub fn is_for_later_hop(&self, facts: &Facts) -> bool {
        self.hop.is_some() && self.hop > facts.upgrade_path().and_then(|path| path.first().copied())
    }
}
