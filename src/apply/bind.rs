//! Compares a plan with the live files and objects, before the user is asked for consent.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{
    places::{Places, as_text, state_of},
    steps::{Execution, Peers},
};
use crate::{
    engine::{Entry, PlanOptions},
    journal::{Place, State},
    model::Facts,
    plan::{Action, FileRef, Plan, Preview, Step, by_hand::Originals},
    sources::Site,
};

pub struct Bound {
    pub preview: Preview,
    pub shown: Vec<(Place, State)>,
}

/// Whatever would stop the plan half-way becomes an obstacle now.
pub fn bind_live(plan: &mut Plan, places: Places) -> Bound {
    let edited: Vec<_> =
        plan.steps().filter_map(Step::file_edit).map(|edit| edit.file.clone()).unique().collect();
    let others = plan
        .steps()
        .filter(|step| step.file_edit().is_none())
        .flat_map(|step| Execution::of(step).places())
        .unique()
        .collect();
    let site = places.site;
    let texts = site.in_parallel(edited, |file| Ok((as_text(&file, places.read(&file)?)?, file)));
    let states =
        site.in_parallel(others, |place| places.observe(&place).map(|state| (place, state)));
    let guarded = plan.tasks().flat_map(|task| task.steps_to_guard_now(0)).collect();
    let guards = site.in_parallel(guarded, |step| Execution::of(step).guard(places, Peers::All));

    let texts: HashMap<_, _> = texts
        .into_iter()
        .filter_map(|text| plan.unless_hindered(text))
        .map(|(text, file)| (file, text))
        .collect();
    let mut shown: Vec<_> =
        states.into_iter().filter_map(|state| plan.unless_hindered(state)).collect();
    shown.extend(texts.iter().map(|(file, text)| {
        (Place::File(file.clone()), state_of(text.as_deref().map(str::as_bytes)))
    }));
    plan.unless_hindered(guards.into_iter().collect::<Result<()>>());
    let originals = originals(plan, &texts, places);
    let (preview, failures) = Preview::with_diffs(plan, texts, |_, index| index + 1);
    let preview = Preview { originals, ..preview };
    plan.obstacles.extend(failures);
    Bound { preview, shown }
}

fn originals(plan: &Plan, texts: &HashMap<FileRef, Option<String>>, places: Places) -> Originals {
    let file =
        |(file, text): (&FileRef, &Option<String>)| (file.clone(), text.as_deref().map(Into::into));
    let config_map = |step: &Step| {
        let Action::CopyConfigMap(copy) = &step.action else {
            return None;
        };
        let object = places.existing_object(&copy.from).ok()?;
        Some((copy.from.clone(), object["data"][&copy.key].as_str()?.into()))
    };
    Originals {
        files: texts.iter().map(file).collect(),
        config_maps: plan.steps().filter_map(config_map).collect(),
    }
}

/// A team's rule may depend on any field, and a step guards only the one that it writes. So after the
/// consent, the rule is run again, and has to give the same steps.
pub fn still_holds(
    entry: &Entry,
    plan: &Plan,
    facts: &Facts,
    site: &Site,
    options: &PlanOptions,
) -> Result<()> {
    let Some(check) = entry.check.filter(|_| entry.remediation.file.is_some()) else {
        return Ok(());
    };
    let mut fresh = site.survey(&check.needs().iter().copied().collect())?;
    // The name of a saved copy has the time in it.
    fresh.collected_at = facts.collected_at;
    let (findings, _) = entry.detect(&fresh);
    let chosen = findings.iter().filter(|it| plan.subjects.contains(&it.subject)).collect_vec();
    let steps = |plan: &Plan| plan.steps().map(Step::to_string).collect_vec();
    ensure!(
        steps(&entry.plan(&fresh, &chosen, options)) == steps(plan),
        "what the rule reads has changed since the plan was shown, or could not be read again; run apply again"
    );
    Ok(())
}

/// Refuses effects that reach further than the user allowed, or into a cluster that may be another.
pub fn check_reach(plan: &mut Plan, facts: &Facts, limit: Option<&BTreeSet<String>>, batch: usize) {
    let restarted = plan.steps().flat_map(Step::restarts).map(|(host, _)| facts.subject_for(host));
    let beyond = restarted
        .filter(|host| limit.is_some_and(|limit| !limit.contains(host)))
        .unique()
        .join(", ");
    let widest = plan
        .steps()
        .map(|step| {
            let hosts = step.restarts().into_iter().unique_by(|(host, _)| facts.subject_for(host));
            hosts.take(step.restarts_at_once().unwrap_or(usize::MAX)).count()
        })
        .max()
        .unwrap_or_default();
    let touched = plan.steps().flat_map(Step::hosts).unique().filter_map(|name| facts.host(name));
    let foreign =
        touched.filter(|host| facts.is_foreign(host)).map(|host| host.subject()).join(", ");
    if let Err(unknown) = facts.identity()
        && !plan.steps().all(Step::is_local)
    {
        plan.obstacles.push(format!("the cluster cannot be identified for the journal: {unknown}"));
    }
    if !beyond.is_empty() {
        plan.obstacles.push(format!("it restarts services on {beyond}, outside --limit; add them to --limit, or make another choice"));
    }
    if widest > batch {
        plan.obstacles.push(format!(
            "one step restarts services on {widest} hosts at once; --batch {widest} allows that"
        ));
    }
    if !foreign.is_empty() {
        plan.obstacles.push(format!(
            "{foreign}: not this cluster's CA; correct the inventory, or leave them out with --skip"
        ));
    }
}
