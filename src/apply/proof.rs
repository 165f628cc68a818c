//! Decides from a fresh scan whether a fix has worked.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};

use super::{Context, RunEvent};
use crate::{
    engine::Entry,
    journal::ChosenFix,
    model::{Facts, Gap, Role, RunState, Source},
    plan::{Action, Restart, Service, Step},
};

const PAUSE: Duration = Duration::from_secs(2);

/// Returns once the check reports none of the fix's subjects, or the time is up. It proves nothing.
pub fn await_controller(fix: &ChosenFix, entry: &Entry, context: Context) -> Result<()> {
    let needs = entry.check.iter().flat_map(|check| check.needs()).copied().collect();
    let (started, limit, mut has_told) = (Instant::now(), context.settings.timeout, false);
    while started.elapsed() < limit {
        let (findings, _) = entry.detect_for_proof(&context.site.survey(&needs)?);
        let Some(left) = findings.iter().find(|it| fix.plan.subjects.contains(&it.subject)) else {
            break;
        };
        if !std::mem::replace(&mut has_told, true) {
            let description = &format!("wait up to {} s for its controller", limit.as_secs());
            context.prompter.on_event(RunEvent::Step { subject: &left.subject, description });
        }
        context.settings.stop.check()?;
        thread::sleep(PAUSE.min(limit));
    }
    Ok(())
}

/// The check has to run again, report none of the fix's subjects, and read all that it read before.
pub fn prove(fix: &ChosenFix, entry: &Entry, facts: &Facts) -> Result<()> {
    let (findings, gaps) = entry.detect_for_proof(facts);
    if let Some(finding) = findings.iter().find(|it| fix.plan.subjects.contains(&it.subject)) {
        bail!("a fresh scan still reports {}: {}", finding.subject, finding.summary);
    }
    if let Some((host, service)) = fix.plan.steps().find_map(|step| has_died(step, facts)) {
        bail!("{service} on {host} has stopped since its restart; see its log there");
    }
    let hides_the_result = |gap: &&Gap| {
        !facts.is_irrelevant(gap)
            && !was_missing_before(gap, fix, facts)
            && !is_of_another_node(gap, fix, facts)
    };
    if let Some(gap) = gaps.iter().filter(hides_the_result).max_by_key(|gap| gap.failed) {
        bail!("a fresh scan could not read {}: {}", gap.subject, gap.reason);
    }
    ensure!(
        entry.applies(facts) == Some(true) && entry.detector(facts).is_some(),
        "a fresh scan found another release or none, so the check did not run"
    );
    Ok(())
}

fn has_died<'a>(step: &'a Step, facts: &Facts) -> Option<(&'a str, &'a Service)> {
    let Action::Restart(Restart { host, service }) = &step.action else { return None };
    let now = facts.host(host)?.service(service.to_prove()?.0)?;
    (now.state != RunState::Running).then_some((host, service))
}

/// The check found the fault in spite of such a gap, so it would find it again.
fn was_missing_before(gap: &Gap, fix: &ChosenFix, facts: &Facts) -> bool {
    if fix.gaps_before.as_ref().map_or(!gap.failed, |before| before.contains(gap)) {
        return true;
    }
    let is_source = Source::ALL.iter().any(|source| source.name() == gap.subject);
    let is_in_api = !is_source && facts.host_called(&gap.subject).is_none();
    // Several API objects can share a subject, so there only the very same gap counts.
    let may_compare_subjects = !is_in_api || fix.gaps_before.is_none();
    !fix.plan.subjects.contains(&gap.subject)
        && ((may_compare_subjects && fix.unread.contains(&gap.subject))
            || (is_in_api && fix.unread.contains(Source::Api.name())))
}

/// A finding for one host does not depend on the facts of another node. It may on a master's.
fn is_of_another_node(gap: &Gap, fix: &ChosenFix, facts: &Facts) -> bool {
    let (plan, Some(host)) = (&fix.plan, facts.host_called(&gap.subject)) else {
        return false;
    };
    let is_touched = plan.subjects.contains(&gap.subject)
        || plan.steps().flat_map(Step::hosts).any(|name| facts.is_name_of(name, &gap.subject));
    let could_matter =
        host.is(Role::Master) || plan.subjects.iter().any(|it| facts.host_called(it).is_none());
    !(is_touched || gap.failed && could_matter)
}
