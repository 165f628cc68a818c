//! The records of a journal, and the state of the run that follows from them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Outcome,
    change::{Change, Place, State},
};
use crate::{
    formats::pki::Fingerprint,
    model::Gap,
    plan::{Plan, Step, Task},
    sources::Sources,
};

/// A journal's first line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub ocp_fix_journal: u32,
    pub run: String,
    pub started_at: Timestamp,
    pub owner: Owner,
    pub cluster: Vec<Fingerprint>,
    pub sources: Sources,
    pub batch: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub user: String,
    pub machine: String,
}

impl Owner {
    pub fn of_this_process() -> Self {
        let user =
            ["SUDO_USER", "USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        Self {
            user: user.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw())),
            machine: rustix::system::uname().nodename().to_string_lossy().into_owned(),
        }
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}@{}", self.user, self.machine)
    }
}

/// Every later line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub time: Timestamp,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    FixChosen(ChosenFix),
    /// Written before the step acts.
    StepBegun {
        at: TaskId,
        step: usize,
        changes: Vec<Change>,
    },
    SerialTaken {
        host: String,
        serial: u64,
    },
    /// Written before the approval is sent.
    RequestApproved {
        name: String,
    },
    /// Written before the file is replaced. It is never rolled back.
    CertificateRenewed(Change),
    StepDone {
        at: TaskId,
        step: usize,
    },
    #[serde(rename = "put_back_begun")]
    RollbackBegun {
        at: TaskId,
    },
    /// The task's newest change is no longer in effect.
    ChangeReverted {
        at: TaskId,
    },
    /// The same for an earlier one, while a later one stays. `position` counts those in effect.
    EarlierChangeReverted {
        at: TaskId,
        position: usize,
    },
    #[serde(rename = "put_back_done")]
    RollbackDone {
        at: TaskId,
    },
    /// `undo` has reverted and loaded what it could. The other changes stay.
    RollbackPartlyDone {
        at: TaskId,
    },
    /// Someone else has rolled this `Loosen` task back.
    FoundRestored {
        at: TaskId,
    },
    FixEnded {
        fix: usize,
        outcome: Outcome,
        message: String,
    },
    Resumed {
        owner: Owner,
    },
    UndoBegun {
        owner: Owner,
    },
    Closed {
        status: RunStatus,
    },
}

impl Event {
    pub fn task(&self) -> Option<TaskId> {
        match self {
            Self::StepBegun { at, .. }
            | Self::StepDone { at, .. }
            | Self::RollbackBegun { at }
            | Self::ChangeReverted { at }
            | Self::EarlierChangeReverted { at, .. }
            | Self::RollbackDone { at }
            | Self::RollbackPartlyDone { at }
            | Self::FoundRestored { at } => Some(*at),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChosenFix {
    pub id: String,
    pub choices: BTreeMap<String, String>,
    pub waived: BTreeSet<String>,
    pub plan: Plan,
    /// What the check could not read even before the fix.
    pub unread: BTreeSet<String>,
    /// The same with the reasons, and with what was left out on purpose. Older journals lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gaps_before: Option<BTreeSet<Gap>>,
    /// The state of each place when the user agreed.
    pub shown: Vec<(Place, State)>,
    /// The front matter of a team's own check, so that `resume` can prove the fix without its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TaskId {
    pub fix: usize,
    pub stage: usize,
    pub task: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// Still going, stopped, failed or killed.
    Unfinished,
    Done,
    PartlyUndone,
    Undone,
}

impl RunStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unfinished => "unfinished",
            Self::Done => "done",
            Self::PartlyUndone => "partly undone",
            Self::Undone => "undone",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub steps_done: usize,
    /// The steps that are done, plus the one that may be running.
    pub steps_begun: usize,
    /// The changes that may be in effect, oldest first, each with its step.
    pub changes: Vec<(usize, Change)>,
    pub has_changed_something: bool,
    pub is_rolling_back: bool,
}

impl Progress {
    pub fn needs_rollback(&self) -> bool {
        self.has_changed_something || !self.changes.is_empty()
    }

    /// The next step counts too: if it is a restart, someone else may have done it since.
    pub fn may_be_loaded(&self, task: &Task) -> bool {
        task.steps.iter().take(self.steps_done + 1).any(Step::loads_changes)
    }
}

pub struct FixHistory {
    pub chosen: ChosenFix,
    pub outcome: Option<Outcome>,
    expected: HashMap<Place, State>,
}

pub struct History {
    pub header: Header,
    pub records: Vec<Record>,
    pub fixes: Vec<FixHistory>,
    pub status: RunStatus,
    progress: HashMap<TaskId, Progress>,
}

impl History {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            records: Vec::new(),
            fixes: Vec::new(),
            status: RunStatus::Unfinished,
            progress: HashMap::new(),
        }
    }

    pub fn task(&self, at: TaskId) -> Option<&Task> {
        self.fixes.get(at.fix)?.chosen.plan.stages.get(at.stage)?.tasks.get(at.task)
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.fixes.iter().map(|fix| &fix.chosen.plan)
    }

    pub fn unfinished_fix(&self) -> Option<usize> {
        self.fixes.iter().position(|fix| fix.outcome.is_none_or(Outcome::is_failure))
    }

    /// What `resume` has left to do of a fix, a line for each stage.
    pub fn remaining_work(&self, fix: usize) -> Vec<String> {
        let stages = self.fixes[fix].chosen.plan.stages.iter().enumerate();
        let remaining = stages.filter_map(|(stage, content)| {
            let tasks = content.tasks.iter().enumerate();
            let left = tasks.filter(|(task, content)| {
                self.progress(TaskId { fix, stage, task: *task }).steps_done < content.steps.len()
            });
            let subjects: Vec<_> = left.map(|(_, task)| task.subject.as_str()).collect();
            (!subjects.is_empty()).then(|| format!("{}: {}", content.title, subjects.join(", ")))
        });
        let loosened = self.loosened();
        remaining
            .chain(
                (!loosened.is_empty())
                    .then(|| format!("Restore the original settings: {}", loosened.join(", "))),
            )
            .collect()
    }

    pub fn progress(&self, at: TaskId) -> Progress {
        self.progress.get(&at).cloned().unwrap_or_default()
    }

    /// The state that a place was shown in, or that this fix has since left it in.
    pub fn expected(&self, fix: usize, place: &Place) -> Option<State> {
        self.fixes.get(fix)?.expected.get(place).cloned()
    }

    /// The tasks with something to roll back, newest first.
    pub fn tasks_in_effect(&self) -> Vec<TaskId> {
        let mut tasks: Vec<_> = self
            .progress
            .iter()
            .filter(|(_, progress)| progress.needs_rollback())
            .map(|(at, _)| *at)
            .collect();
        tasks.sort_by_key(|at| std::cmp::Reverse((at.fix, at.stage, at.task)));
        tasks
    }

    /// Each step of the fix that was started, with the changes that it set out to make.
    fn steps_begun(&self, fix: usize) -> impl Iterator<Item = (&Step, &[Change])> + Clone {
        self.records.iter().filter_map(move |record| match &record.event {
            Event::StepBegun { at, step, changes } if at.fix == fix => {
                Some((self.task(*at)?.steps.get(*step)?, changes.as_slice()))
            }
            _ => None,
        })
    }

    /// The permanent effects of every step of the fix that was started.
    pub fn lasting_effects(&self, fix: usize) -> Vec<String> {
        let effects = self.steps_begun(fix).filter_map(|(step, _)| step.lasting_effect());
        effects.unique().map(str::to_owned).collect()
    }

    /// Whether the fix has done something, and none of it can be restored, as with a renewal or a restart.
    pub fn is_irreversible(&self, fix: usize) -> bool {
        let mut begun = self.steps_begun(fix);
        begun.clone().all(|(_, changes)| changes.is_empty())
            && begun.any(|(step, _)| !step.only_reads() && step.reverse().is_none())
    }

    /// The `Loosen` tasks that are still in effect, oldest first.
    pub fn loosened_tasks(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        let loosens = |at: &TaskId| self.fixes[at.fix].chosen.plan.stages[at.stage].loosens();
        let tasks = self.tasks_in_effect().into_iter().rev().filter(loosens);
        tasks.filter_map(|at| Some((at, self.task(at)?)))
    }

    /// Their subjects.
    pub fn loosened(&self) -> Vec<String> {
        self.loosened_tasks().map(|(_, task)| task.subject.clone()).collect()
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        match &record.event {
            Event::FixChosen(chosen) => {
                let expected = chosen.shown.iter().cloned().collect();
                self.fixes.push(FixHistory { chosen: chosen.clone(), outcome: None, expected });
            }
            Event::StepBegun { at, step, changes } => {
                self.parts(*at)?.0.steps_begun = step + 1;
                self.parts(*at)?
                    .0
                    .changes
                    .extend(changes.iter().map(|change| (*step, change.clone())));
            }
            Event::StepDone { at, step } => {
                let (progress, expected) = self.parts(*at)?;
                progress.steps_done = step + 1;
                for (_, change) in progress.changes.iter().filter(|(of, _)| of == step) {
                    progress.has_changed_something = true;
                    expected.insert(change.place.clone(), change.after.clone());
                }
            }
            Event::RollbackBegun { at } => self.parts(*at)?.0.is_rolling_back = true,
            Event::ChangeReverted { at } => {
                let (progress, expected) = self.parts(*at)?;
                expected.extend(
                    progress.changes.pop().map(|(_, change)| (change.place, change.before)),
                );
            }
            Event::EarlierChangeReverted { at, position } => {
                let changes = &mut self.parts(*at)?.0.changes;
                ensure!(*position < changes.len(), "it names a change that was not made");
                changes.remove(*position);
            }
            Event::RollbackPartlyDone { at } => self.parts(*at)?.0.is_rolling_back = false,
            Event::RollbackDone { at } | Event::FoundRestored { at } => {
                *self.parts(*at)?.0 = Progress::default();
            }
            Event::FixEnded { fix, outcome, .. } => {
                self.fixes.get_mut(*fix).context("it names a fix that was not chosen")?.outcome =
                    Some(*outcome)
            }
            Event::UndoBegun { .. } => self.status = RunStatus::PartlyUndone,
            Event::Closed { status } => self.status = *status,
            Event::CertificateRenewed(_)
            | Event::SerialTaken { .. }
            | Event::RequestApproved { .. }
            | Event::Resumed { .. } => {}
        }
        self.records.push(record);
        Ok(())
    }

    fn parts(&mut self, at: TaskId) -> Result<(&mut Progress, &mut HashMap<Place, State>)> {
        self.task(at).context("it names a task that is not in the plan")?;
        Ok((self.progress.entry(at).or_default(), &mut self.fixes[at.fix].expected))
    }
}
