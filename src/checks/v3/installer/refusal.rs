//! Shared by these checks: in which releases the installer refuses something, and the findings.

use itertools::Itertools;

use crate::{
    engine::{Evidence, Finding, Severity},
    model::{Cx, Release, Releases},
    plan::{Action, Impact, Step},
};

/// A variable may be set on the line of each of thousands of hosts.
const MAX_LINES: usize = 20;

/// From one minor release of OpenShift 3 to another.
pub const fn minors(first: u16, last: u16) -> Releases {
    Releases { first: Release::new(3, first), last: Release::new(3, last) }
}

/// The releases at stake whose installers have a rule.
#[derive(Clone, Copy)]
pub struct Refusers {
    pub releases: Releases,
    /// The upgrade runs none of their playbooks.
    are_left_behind: bool,
    /// The engine tries several releases, and names them itself.
    are_assumed: bool,
}

impl Refusers {
    pub fn among(cx: Cx, rule: Releases) -> Option<Self> {
        let at_stake = cx.releases_at_stake().filter(|at_stake| at_stake.overlaps(rule))?;
        let releases =
            Releases { first: at_stake.first.max(rule.first), last: at_stake.last.min(rule.last) };
        // Node groups alone do not tell 3.10 from 3.11, so then the rule must be in both.
        let is_certain = cx.upgrade_to().is_some() || releases == at_stake;
        let are_left_behind = releases.last == at_stake.first && at_stake.first < at_stake.last;
        is_certain.then_some(Self { releases, are_left_behind, are_assumed: cx.assumes_release() })
    }

    pub fn finding(self, subject: &str, fault: &str) -> Finding {
        if self.are_assumed {
            return Finding::new(subject, format!("{fault}, which the installer refuses"));
        }
        let summary = format!("{fault}, which the installer of {} refuses", self.releases);
        if self.are_left_behind {
            Finding::new(subject, summary + "; the upgrade does not run it").at_most(Severity::Info)
        } else {
            Finding::new(subject, summary)
        }
    }
}

/// Each line once, in the order of the file.
pub fn with_lines(mut finding: Finding, lines: impl IntoIterator<Item = Evidence>) -> Finding {
    let mut lines = lines.into_iter().collect_vec();
    lines.sort_by(|a, b| (&a.source, a.line, &a.text).cmp(&(&b.source, b.line, &b.text)));
    lines.dedup();
    if lines.len() > MAX_LINES {
        finding.summary += &format!(" (the first {MAX_LINES} of {} places)", lines.len());
        lines.truncate(MAX_LINES);
    }
    finding.with(lines)
}

/// One finding for each subject, however many rules it breaks.
pub fn merged(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        let Some(earlier) = merged.iter_mut().find(|it| it.subject == finding.subject) else {
            merged.push(finding);
            continue;
        };
        *earlier = Finding {
            summary: format!("{}; it also {}", earlier.summary, finding.summary),
            severity: earlier.severity.max(finding.severity),
            confidence: earlier.confidence.max(finding.confidence),
            advice: earlier.advice.take().or(finding.advice),
            ..earlier.clone().with(finding.evidence)
        };
    }
    merged
}

/// A warning for a change that only the playbooks from `understood_from` on can work with.
pub fn breakage(cx: Cx, understood_from: Release, effect: &str) -> Option<String> {
    let running = cx.release().filter(|it| *it < understood_from && !cx.assumes_release())?;
    Some(format!(
        "After this fix the playbooks of {running} {effect}. Apply it just before the upgrade \
         to {understood_from}, or keep a copy of the inventory for them."
    ))
}

/// With a warning, the steps are no longer a safe fix, and need the user's consent.
pub fn warned(actions: Vec<Action>, breakage: Option<&String>) -> Vec<Step> {
    let warn = |action: Action| action.with(breakage.cloned().map(Impact::BreaksPlaybooks));
    actions.into_iter().map(warn).collect()
}
