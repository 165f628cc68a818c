//! A plan as it is shown: in the order in which it runs, with its diffs.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{Diff, FileRef, Pass, Plan, Risk, Step, by_hand::Originals};
use crate::model::{Excerpt, Facts};

/// Each diff reads its whole file. Past this, a report lists the edits of an excerpt without one.
const MOST_BYTES_EDITED: usize = 200_000;

#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    pub risk: Risk,
    pub stages: Vec<StageView>,
    /// Each service, with the hosts on which it restarts.
    pub restarts: IndexMap<String, BTreeSet<String>>,
    /// What else follows from the plan, and what `undo` cannot take back.
    pub cautions: Vec<String>,
    /// The by-hand commands are made from this and `originals`.
    #[serde(skip)]
    pub plan: Plan,
    #[serde(skip)]
    pub originals: Originals,
}

#[derive(Clone, Debug, Serialize)]
pub struct StageView {
    pub title: String,
    pub tasks: Vec<TaskView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TaskView {
    pub subject: String,
    pub steps: Vec<StepView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepView {
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
}

impl Preview {
    /// A snapshot has excerpts only. An edit that cannot be shown on one is listed without its diff.
    pub fn from_excerpts(plan: &Plan, facts: &Facts) -> Self {
        let files = plan.steps().filter_map(Step::file_edit).map(|edit| &edit.file).unique();
        let excerpts: HashMap<_, _> = files
            .map(|file| (file.clone(), facts.excerpt(file.host.as_deref(), &file.path)))
            .collect();
        let mut texts: HashMap<_, _> = excerpts
            .iter()
            .map(|(file, excerpt)| (file.clone(), excerpt.as_ref().map(Excerpt::text)))
            .collect();
        let line_number = |file: &FileRef, index| {
            excerpts[file].as_ref().map_or(1, |excerpt| excerpt.source_line(index))
        };
        let mut work: HashMap<FileRef, usize> = HashMap::new();
        Self::of(plan, |step| {
            let edit = step.file_edit()?;
            let (text, work) =
                (texts.get_mut(&edit.file)?, work.entry(edit.file.clone()).or_default());
            (*work < MOST_BYTES_EDITED).then_some(())?;
            *work += text.as_ref().map_or(0, String::len);
            edit.preview(text, |index| line_number(&edit.file, index)).ok()
        })
    }

    /// Shows each edit on the text that the edits before it leave. Also returns why any edit failed.
    pub fn with_diffs(
        plan: &Plan,
        mut texts: HashMap<FileRef, Option<String>>,
        line_number: impl Fn(&FileRef, usize) -> usize,
    ) -> (Self, Vec<String>) {
        let mut failures = Vec::new();
        let preview = Self::of(plan, |step| {
            let edit = step.file_edit()?;
            let diff =
                edit.preview(texts.get_mut(&edit.file)?, |index| line_number(&edit.file, index));
            diff.map_err(|error| failures.push(format!("{error:#}"))).ok()
        });
        (preview, failures)
    }

    /// `diff_of` is called once for each step, in the plan's order.
    pub fn of(plan: &Plan, mut diff_of: impl FnMut(&Step) -> Option<Diff>) -> Self {
        let mut forward =
            |step: &Step| Some(StepView { description: step.to_string(), diff: diff_of(step) });
        let stages = plan.passes().map(|pass| match pass {
            Pass::Do(stage) => view(stage.title.clone(), stage.tasks.iter(), &mut forward),
            Pass::RollBack(stage) => {
                view(stage.rollback_title(), stage.tasks.iter().rev(), backward)
            }
        });
        let stages = stages.collect();

        let mut restarts: IndexMap<_, BTreeSet<_>> = IndexMap::new();
        for (host, service) in plan.steps().flat_map(Step::restarts) {
            restarts.entry(service).or_default().insert(host.to_owned());
        }
        let impacts = plan.steps().flat_map(|step| step.weakenings().chain(step.attestations()));
        let impacts = impacts.map(str::to_owned);
        let lasting = plan.steps().filter_map(Step::lasting_effect).map(str::to_owned);
        Self {
            risk: plan.risk(),
            stages,
            restarts,
            cautions: impacts.chain(lasting).unique().collect(),
            plan: plan.clone(),
            originals: Originals::default(),
        }
    }
}

fn view<'a>(
    title: String,
    tasks: impl Iterator<Item = &'a super::Task>,
    mut show: impl FnMut(&Step) -> Option<StepView>,
) -> StageView {
    let tasks = tasks.map(|task| TaskView {
        subject: task.subject.clone(),
        steps: task.steps.iter().filter_map(&mut show).collect(),
    });
    StageView { title, tasks: tasks.collect() }
}

fn backward(step: &Step) -> Option<StepView> {
    let description =
        if step.is_repeated_in_rollback() { step.to_string() } else { step.reverse()? };
    Some(StepView { description, diff: None })
}
