//! A plan as commands that a person pastes on the bastion, each with its check and its way back.
//!
//! Each kind of step writes its own commands, in `plan/steps/`. This module has what they share.
//!
//! The commands keep to what RHEL 7 has: bash 4.2, coreutils, sed and OpenSSL 1.0, and `oc`.

pub(super) mod credentials;
pub(super) mod health;
pub(super) mod object;
pub(super) mod rewrite;
mod script;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use secrecy::SecretString;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub(super) use self::script::{Script, Shell};
use super::{Action, FileRef, Pass, Preview, Stage, StageKind, Step, Task};
use crate::model::{Facts, ObjectRef};

/// The live texts that a plan edits. Commands are worked out from them, and never quote a secret.
#[derive(Clone, Debug, Default)]
pub struct Originals {
    /// `None` for a file that does not exist.
    pub files: HashMap<FileRef, Option<SecretString>>,
    /// The key that a copy edits.
    pub config_maps: HashMap<ObjectRef, SecretString>,
}

/// One fix.
#[derive(Serialize)]
pub struct Procedure {
    pub stages: Vec<ProcedureStage>,
    /// To undo the fix, run the `way_back` of these steps, in this order.
    pub way_back: Vec<usize>,
    pub undo_breaks: String,
}

#[derive(Serialize)]
pub struct ProcedureStage {
    pub title: String,
    /// It restores a weakened policy, so it must be run even if the procedure is abandoned.
    pub puts_back: bool,
    pub steps: Vec<Instruction>,
}

#[derive(Clone, Serialize)]
pub struct Instruction {
    pub number: usize,
    /// What it acts on, which need not be the subject of its task.
    pub place: String,
    pub description: String,
    #[serde(flatten)]
    pub commands: Commands,
}

#[derive(Clone, Default, Serialize)]
pub struct Commands {
    pub diff: Option<String>,
    /// What the commands cannot do or see.
    pub note: Option<String>,
    pub run: String,
    /// `None` if `run` checks its own result.
    pub check: Option<String>,
    pub way_back: Option<String>,
}

/// Writes the procedures of one runbook. Each builds on the files as the one before leaves them.
pub struct RunbookWriter<'a> {
    pub(super) facts: &'a Facts,
    pub(super) texts: Originals,
    /// The number of the current step.
    number: usize,
    /// A hash of the current step. It keeps apart the backups of two runbooks from one snapshot.
    tag: String,
}

/// A task's instructions, each beside its step.
type Written<'p> = Vec<(&'p Step, Instruction)>;

impl<'a> RunbookWriter<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self { facts, texts: Originals::default(), number: 0, tag: String::new() }
    }

    pub fn write(&mut self, preview: &Preview) -> Procedure {
        let Originals { files, config_maps } = preview.originals.clone();
        self.texts.config_maps.extend(config_maps);
        for (file, text) in files {
            self.texts.files.entry(file).or_insert(text);
        }
        let (mut stages, mut lasting, mut loosenings) = (Vec::new(), Vec::new(), Vec::new());
        for pass in preview.plan.passes() {
            match pass {
                Pass::Do(stage) => {
                    let files_before = self.texts.files.clone();
                    let tasks: Vec<_> = stage.tasks.iter().map(|task| self.task(task)).collect();
                    stages.push(ProcedureStage {
                        title: stage.title.clone(),
                        puts_back: false,
                        steps: tasks.iter().flatten().map(|(_, it)| it.clone()).collect(),
                    });
                    match stage.kind {
                        StageKind::Loosen { .. } => loosenings.push((tasks, files_before)),
                        _ => lasting.extend(tasks),
                    }
                }
                Pass::RollBack(stage) => {
                    let (tasks, mut files_before) = loosenings.pop().unwrap_or_default();
                    files_before.retain(|file, _| edits(stage, file));
                    self.texts.files.extend(files_before);
                    stages.push(self.roll_back(stage, &tasks));
                }
            }
        }
        Procedure {
            stages,
            way_back: backwards(&lasting).map(|(_, it)| it.number).collect(),
            undo_breaks: preview.plan.undo_breaks.clone(),
        }
    }

    fn task<'p>(&mut self, task: &'p Task) -> Written<'p> {
        let steps = task.steps.iter();
        steps.map(|step| (step, self.step(step, &task.subject))).collect()
    }

    fn step(&mut self, step: &Step, subject: &str) -> Instruction {
        self.number += 1;
        self.tag = hex::encode(&Sha256::digest(format!("{step:?}"))[..3]);
        let mut commands = step.action.kind().by_hand(self);
        if step.is_repeated_in_rollback() && commands.way_back.is_none() {
            commands.way_back = Some(commands.run.clone());
        }
        let host = step.hosts().first().map(|host| self.facts.subject_for(host));
        Instruction {
            number: self.number,
            place: host.unwrap_or_else(|| subject.to_owned()),
            description: step.to_string(),
            commands,
        }
    }

    fn roll_back(&mut self, stage: &Stage, tasks: &[Written]) -> ProcedureStage {
        let mut steps = Vec::new();
        if let StageKind::Loosen { until } = &stage.kind {
            let safeguard = until.clone();
            steps.push(self.step(&Action::require(safeguard).into(), "nodes"));
        }
        for (step, forward) in backwards(tasks) {
            self.number += 1;
            let is_repeated = step.is_repeated_in_rollback();
            steps.push(Instruction {
                number: self.number,
                place: forward.place.clone(),
                description: step.reverse().unwrap_or_else(|| step.to_string()),
                commands: Commands {
                    run: forward.commands.way_back.clone().unwrap_or_default(),
                    check: forward.commands.check.clone().filter(|_| is_repeated),
                    note: (!is_repeated).then(|| format!("This reverses step {}.", forward.number)),
                    ..Commands::default()
                },
            });
        }
        ProcedureStage { title: stage.rollback_title(), puts_back: true, steps }
    }

    /// A root shell on the host, or the bastion's shell for `None`.
    pub(super) fn shell(&self, host: Option<&str>) -> Shell {
        host.map_or(Shell::Bastion, |name| Shell::as_root_on(name, self.facts))
    }

    /// Sets `$backup` to a path that is this step's own, in a folder that nothing loads.
    pub(super) fn with_backup(&self, host: Option<&str>) -> Script {
        let state = match host {
            Some(_) => "/var/lib",
            None => "${XDG_STATE_HOME:-$HOME/.local/state}",
        };
        let runbook = self.facts.collected_at.strftime("%Y%m%d-%H%M%S");
        let step = format!("step-{}-{}", self.number, self.tag);
        Script::new().then(&format!("backup={state}/ocp-fix/by-hand/{runbook}/{step}"))
    }
}

/// The rollback order: the last task first. In each task, the changes in reverse, then the restarts.
fn backwards<'t, 'p>(
    tasks: &'t [Written<'p>],
) -> impl Iterator<Item = &'t (&'p Step, Instruction)> {
    let has_way_back = |task: &&Written| {
        task.iter().any(|(step, _)| step.reverse().is_some())
            || task.iter().all(|(step, _)| step.lasting_effect().is_none())
    };
    tasks.iter().rev().filter(has_way_back).flat_map(|task| {
        let changes = task.iter().rev().filter(|(step, _)| step.reverse().is_some());
        changes.chain(task.iter().filter(|(step, _)| step.is_repeated_in_rollback()))
    })
}

fn edits(stage: &Stage, wanted: &FileRef) -> bool {
    let steps = stage.tasks.iter().flat_map(|task| &task.steps);
    steps.filter_map(Step::file_edit).any(|edit| edit.file == *wanted)
}
