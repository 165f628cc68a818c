//! Plans: what a fix intends, as a few shared kinds of step. Nothing here touches a cluster.
//!
//! Journals store plans, so their serialised form must stay readable by every later release.

mod batch;
pub mod by_hand;
mod diff;
mod edit;
mod field;
mod holder;
mod preview;
mod safeguard;
mod step;
mod steps;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::{
    diff::Diff,
    edit::{Edit, FileRef, Setting},
    field::{ObjectField, Segment},
    holder::Holder,
    preview::Preview,
    safeguard::Safeguard,
    step::{Impact, Step},
    steps::*,
};
use crate::model::{Cx, Gap, Need};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Safe,
    Disruptive,
    Irreversible,
    #[default]
    Manual,
}

impl Risk {
    pub fn name(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Disruptive => "disruptive",
            Self::Irreversible => "irreversible",
            Self::Manual => "manual",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Safe => "Nothing restarts, and no policy is weakened.",
            Self::Disruptive => {
                "Something restarts, is deleted or weakened, or may have been set on purpose."
            }
            Self::Irreversible => "Some of the changes cannot be undone.",
            Self::Manual => "ocp-fix does not make this change.",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub stages: Vec<Stage>,
    /// The subjects of the findings that it deals with.
    pub subjects: BTreeSet<String>,
    /// It eases the symptom, and the findings stay.
    pub only_relieves: bool,
    /// What `undo` breaks again.
    pub undo_breaks: String,
    /// The master whose `admin.kubeconfig` proves the fix, if ocp-fix's own login does not work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spare_login: Option<String>,
    /// Why none of it may run now.
    #[serde(skip)]
    pub obstacles: Vec<String>,
    /// Subjects that a guard keeps out of the plan, and why.
    #[serde(skip)]
    pub declined: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    pub title: String,
    pub kind: StageKind,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    /// Weakens a policy for a while, one task at a time. Every task is rolled back before the
    /// proof, also after a failure, unless the safeguard objects.
    Loosen {
        until: Safeguard,
    },
    OneAtATime,
    /// One task first, then `--batch` at a time.
    Batches,
    /// Comes last, and only waits.
    Prove,
}

/// A stage as it runs: forward, or rolled back.
#[derive(Clone, Copy)]
pub enum Pass<'a> {
    Do(&'a Stage),
    RollBack(&'a Stage),
}

impl Stage {
    pub fn loosens(&self) -> bool {
        matches!(self.kind, StageKind::Loosen { .. })
    }

    pub fn rollback_title(&self) -> String {
        match &self.kind {
            StageKind::Loosen { until } => format!("Restore the original settings, once {until}"),
            _ => "Restore the original settings".to_owned(),
        }
    }
}

/// The steps for one host or object, which fail and are rolled back together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub subject: String,
    pub steps: Vec<Step>,
    /// The subject was broken before the fix, so a failed task is not rolled back.
    pub was_broken: bool,
}

impl Task {
    pub fn new(subject: &str, steps: impl IntoIterator<Item = impl Into<Step>>) -> Self {
        Self {
            subject: subject.to_owned(),
            steps: steps.into_iter().map(Into::into).collect(),
            was_broken: false,
        }
    }

    pub fn broken_before(self, was_broken: bool) -> Self {
        Self { was_broken, ..self }
    }

    /// The steps from `first` on whose guards can be checked now. The list ends at a step that
    /// starts the kubelet, because a static pod's guard needs a running kubelet.
    pub fn steps_to_guard_now(&self, first: usize) -> impl Iterator<Item = &Step> {
        self.steps.iter().skip(first).take_while_inclusive(|step| !step.starts_kubelet())
    }

    /// False between a renewal and its restarts, since the services still use the expired certificate.
    pub fn may_stop_before(&self, step: usize) -> bool {
        let (done, due) = self.steps.split_at(step);
        !done.iter().any(|step| matches!(step.action, Action::Renew(_) | Action::UpdateCa(_)))
            || !due.iter().any(Step::loads_changes)
    }

    fn risk(&self) -> Risk {
        self.steps.iter().map(Step::risk).max().unwrap_or(Risk::Safe)
    }
}

impl Plan {
    pub fn new(undo_breaks: &str) -> Self {
        Self { undo_breaks: undo_breaks.to_owned(), ..Self::default() }
    }

    /// Adds a stage that belongs to no single finding. A stage with no tasks is left out.
    pub fn add(&mut self, title: &str, kind: StageKind, tasks: impl IntoIterator<Item = Task>) {
        let tasks: Vec<_> = tasks.into_iter().filter(|task| !task.steps.is_empty()).collect();
        if !tasks.is_empty() {
            let mut stage = Stage { title: title.to_owned(), kind, tasks };
            stage.join_inventory_edits();
            self.stages.push(stage);
        }
    }

    /// Adds a stage whose tasks each repair the finding with the same subject.
    pub fn repair(&mut self, title: &str, kind: StageKind, tasks: Vec<Task>) {
        self.subjects.extend(tasks.iter().map(|task| task.subject.clone()));
        self.add(title, kind, tasks);
    }

    /// Makes it an obstacle if a need was not read, even if the user left it out on purpose.
    pub fn require(&mut self, cx: Cx, need: Need) {
        self.obstacles.extend(cx.gaps(need).iter().map(Self::obstacle_for));
    }

    pub fn obstacle_for(gap: &Gap) -> String {
        format!("the fix cannot be checked or proven without {}: {}", gap.subject, gap.reason)
    }

    /// The value, or nothing and one more obstacle.
    pub fn unless_hindered<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        result.map_err(|obstacle| self.obstacles.push(format!("{obstacle:#}"))).ok()
    }

    /// The value, or nothing and a subject that the plan leaves out.
    pub fn unless_declined<T>(&mut self, subject: &str, result: anyhow::Result<T>) -> Option<T> {
        result
            .map_err(|reason| self.declined.push((subject.to_owned(), format!("{reason:#}"))))
            .ok()
    }

    /// The stages in running order: the work, the rollback of each `Loosen` stage, and the proof.
    pub fn passes(&self) -> impl Iterator<Item = Pass<'_>> {
        let is_proof = |stage: &&Stage| matches!(stage.kind, StageKind::Prove);
        let stages = || self.stages.iter();
        (stages().filter(move |stage| !is_proof(stage)).map(Pass::Do))
            .chain(stages().rev().filter(|stage| stage.loosens()).map(Pass::RollBack))
            .chain(stages().filter(is_proof).map(Pass::Do))
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.stages.iter().flat_map(|stage| &stage.tasks)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.tasks().flat_map(|task| &task.steps)
    }

    pub fn loosens(&self) -> bool {
        self.stages.iter().any(Stage::loosens)
    }

    pub fn risk(&self) -> Risk {
        self.tasks().map(Task::risk).max().unwrap_or(Risk::Manual)
    }

    /// For each subject, the risk of its own tasks and of those that serve the whole plan.
    pub fn risks(&self) -> BTreeMap<&str, Risk> {
        let (own, shared): (Vec<_>, Vec<_>) =
            self.tasks().partition(|task| self.subjects.contains(&task.subject));
        let shared = shared.into_iter().map(Task::risk).max().unwrap_or(Risk::Safe);
        let mut risks: BTreeMap<_, _> =
            self.subjects.iter().map(|subject| (subject.as_str(), shared)).collect();
        for task in own {
            risks.entry(&task.subject).and_modify(|risk| *risk = task.risk().max(*risk));
        }
        risks
    }
}
