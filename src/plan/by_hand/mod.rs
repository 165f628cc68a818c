//! A plan as commands that a person pastes on the bastion: a script of shell functions, then a block
//! for each stage with a line for each step, and a block for the way back.
//!
//! Each kind of step has its own functions, in `plan/steps/`. This module has what they share.
//!
//! The commands keep to what RHEL 7 has: bash 4.2, coreutils, sed and OpenSSL 1.0, and `oc`.

pub(super) mod common;
mod logins;
pub(super) mod object;
pub(super) mod rewrite;
mod script;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use itertools::Itertools;
use secrecy::SecretString;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use self::logins::kubeconfig_command;
pub(super) use self::script::Function;
use self::script::Script;
use super::{Action, FileRef, Pass, Preview, Stage, StageKind, Step, Task};
use crate::{
    formats::shell,
    model::{Facts, ObjectRef},
};

/// The live texts that a plan edits. Commands are worked out from them, and never quote a secret.
#[derive(Clone, Debug, Default)]
pub struct Originals {
    /// `None` for a file that does not exist.
    pub files: HashMap<FileRef, Option<SecretString>>,
    /// The key that a copy edits.
    pub config_maps: HashMap<ObjectRef, SecretString>,
}

/// What is pasted first.
#[derive(Serialize)]
pub struct SetUp {
    /// The command that runs a block, which it reads from standard input.
    pub runner: String,
    /// Writes the script, and checks the logins.
    pub commands: String,
}

/// One fix.
#[derive(Serialize)]
pub struct Procedure {
    pub first_step: usize,
    pub last_step: usize,
    pub stages: Vec<ProcedureStage>,
    /// A block that reverses the steps that were done. `None` if none can be reversed.
    pub way_back: Option<String>,
    pub undo_breaks: String,
}

#[derive(Serialize)]
pub struct ProcedureStage {
    pub title: String,
    /// It restores a weakened policy, so it must be run even if the procedure is abandoned.
    pub puts_back: bool,
    pub remarks: Vec<Remark>,
    pub block: String,
}

/// What a reader should know of one or more steps.
#[derive(Serialize)]
pub struct Remark {
    pub steps: Vec<usize>,
    pub text: String,
    pub diff: Option<String>,
}

/// What a kind of step says of itself. `run` and `way_back` are one shell command each.
#[derive(Clone, Default)]
pub struct Commands {
    pub diff: Option<String>,
    /// What the commands cannot do or see.
    pub note: Option<String>,
    /// It checks its own result.
    pub run: String,
    pub way_back: Option<String>,
}

impl Commands {
    pub(super) fn new(run: String, way_back: Option<String>) -> Self {
        Self { run, way_back, ..Self::default() }
    }
}

struct Written<'p> {
    number: usize,
    step: &'p Step,
    commands: Commands,
}

/// Writes the procedures of one runbook. Each builds on the files as the one before leaves them.
pub struct RunbookWriter<'a> {
    pub(super) facts: &'a Facts,
    pub(super) texts: Originals,
    script: Script,
    /// The number of the current step.
    number: usize,
    /// Of all steps. It keeps apart the backups of two runbooks from one snapshot.
    hash: Sha256,
}

impl<'a> RunbookWriter<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        Self {
            facts,
            texts: Originals::default(),
            script: Script::default(),
            number: 0,
            hash: Sha256::new(),
        }
    }

    pub fn write(&mut self, preview: &Preview) -> Procedure {
        let Originals { files, config_maps } = preview.originals.clone();
        self.texts.config_maps.extend(config_maps);
        for (file, text) in files {
            self.texts.files.entry(file).or_insert(text);
        }
        let first_step = self.number + 1;
        let (mut stages, mut lasting, mut loosenings) = (Vec::new(), Vec::new(), Vec::new());
        for pass in preview.plan.passes() {
            match pass {
                Pass::Do(stage) => {
                    let files_before = self.texts.files.clone();
                    let tasks = stage.tasks.iter().map(|task| self.task(task)).collect_vec();
                    stages.push(ProcedureStage {
                        title: stage.title.clone(),
                        puts_back: false,
                        remarks: remarks(tasks.iter().flatten()),
                        block: tasks.iter().flatten().map(Written::line).join(""),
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
        let (last_step, way_back) =
            (self.number, Some(backwards(&lasting)).filter(|it| !it.is_empty()));
        Procedure {
            first_step,
            last_step,
            stages,
            way_back: way_back.map(|block| format!("{block}forget {first_step} {last_step}\n")),
            undo_breaks: preview.plan.undo_breaks.clone(),
        }
    }

    /// Call it after the last procedure.
    pub fn set_up(mut self) -> SetUp {
        let check = self.check_logins();
        let time = self.facts.collected_at.strftime("%Y%m%d-%H%M%S");
        let id = format!("{time}-{}", hex::encode(&self.hash.finalize()[..3]));
        let (file, script) = (format!("~/ocp-fix-{id}.sh"), self.script.text(&id));
        let runner = format!("bash {file}");
        let commands = format!(
            "cat >{file} <<'EOF'\n{script}\nEOF\n{runner} <<'EOF'\nforget 0 0; step 0 {check}\nEOF\n"
        );
        SetUp { runner, commands }
    }

    fn task<'p>(&mut self, task: &'p Task) -> Vec<Written<'p>> {
        task.steps.iter().map(|step| self.step(step)).collect()
    }

    fn step<'p>(&mut self, step: &'p Step) -> Written<'p> {
        self.number += 1;
        let commands = step.action.kind().by_hand(self);
        self.hash.update(&commands.run);
        Written { number: self.number, step, commands }
    }

    fn roll_back(&mut self, stage: &Stage, tasks: &[Vec<Written>]) -> ProcedureStage {
        let require = match &stage.kind {
            StageKind::Loosen { until } => Some(Step::from(Action::require(until.clone()))),
            _ => None,
        };
        let require = require.as_ref().map(|step| self.step(step));
        let numbers = tasks.iter().flatten().map(|it| it.number).minmax().into_option();
        let forget = numbers.map(|(first, last)| format!("forget {first} {last}\n"));
        ProcedureStage {
            title: stage.rollback_title(),
            puts_back: true,
            remarks: remarks(require.iter()),
            block: require
                .iter()
                .map(Written::line)
                .chain([backwards(tasks)])
                .chain(forget)
                .join(""),
        }
    }

    /// The command that calls a function as root on a host or, for `None`, on the bastion.
    pub(super) fn call(
        &mut self,
        host: Option<&str>,
        function: &Function,
        arguments: impl IntoIterator<Item: AsRef<str>>,
    ) -> String {
        let arguments = arguments.into_iter().collect_vec();
        let call = self.script.call(function, &arguments.iter().map(AsRef::as_ref).collect_vec());
        match host {
            Some(host) => format!("on {} {call}", shell::quote(self.host(host))),
            None => call,
        }
    }

    /// For a function that another calls only with certain arguments.
    pub(super) fn define(&mut self, function: &Function) {
        self.script.define(function);
    }

    /// For a function that calls `on` with this host itself.
    pub(super) fn host<'h>(&mut self, name: &'h str) -> &'h str {
        self.script.add_host(name, self.facts);
        name
    }
}

impl Written<'_> {
    fn line(&self) -> String {
        format!("step {} {}\n", self.number, self.commands.run)
    }
}

/// Steps with the same change or note share a remark.
fn remarks<'w>(steps: impl Iterator<Item = &'w Written<'w>>) -> Vec<Remark> {
    let mut remarks: Vec<Remark> = Vec::new();
    for Written { number, step, commands: Commands { diff, note, .. } } in steps {
        let change = diff.is_some().then(|| (step.to_string(), diff.clone()));
        for (text, diff) in change.into_iter().chain(note.clone().map(|note| (note, None))) {
            match remarks.iter_mut().find(|it| (&it.text, &it.diff) == (&text, &diff)) {
                Some(same) => same.steps.push(*number),
                None => remarks.push(Remark { steps: vec![*number], text, diff }),
            }
        }
    }
    remarks
}

/// The lines of a rollback: the last task first. In each task, the changes in reverse, then the restarts.
fn backwards(tasks: &[Vec<Written>]) -> String {
    let of_task = |task: &Vec<Written>| {
        let changes = task.iter().filter(|it| it.step.reverse().is_some()).collect_vec();
        let restores = changes.iter().rev().filter_map(|it| {
            Some(format!("back {} {}\n", it.number, it.commands.way_back.as_ref()?))
        });
        let restarts =
            task.iter().filter(|it| it.step.is_repeated_in_rollback()).filter_map(|it| {
                let command = it.commands.way_back.as_ref().unwrap_or(&it.commands.run);
                Some(format!("again {} {} {command}\n", it.number, changes.first()?.number))
            });
        restores.chain(restarts).join("")
    };
    tasks.iter().rev().map(of_task).join("")
}

fn edits(stage: &Stage, wanted: &FileRef) -> bool {
    let steps = stage.tasks.iter().flat_map(|task| &task.steps);
    steps.filter_map(Step::file_edit).any(|edit| edit.file == *wanted)
}
