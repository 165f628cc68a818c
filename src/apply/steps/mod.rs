//! How each kind of step runs. The file of the same name in `plan/steps/` describes it.

mod approve;
mod back_up_etcd;
mod copy_config_map;
mod copy_file;
mod copy_kubeconfig;
mod delete;
mod delete_pod;
mod edit_file;
mod extend_ca;
mod install_certificate;
mod issue_certificate;
mod open_port;
mod reload;
mod rename;
mod renew;
mod require;
mod restart;
mod set_field;
mod set_metadata;
mod update_ca;
mod wait;
mod watch;

use anyhow::Result;

pub use self::restart::NotRestarted;
use super::{
    StopRequest,
    places::{Places, Staged},
    runner::Runner,
};
use crate::{
    journal::Place,
    plan::{Action, Step},
};

/// The two ways in which a step can run.
#[derive(Clone, Copy)]
pub enum Execution<'a> {
    Change(&'a dyn ChangeStep),
    Direct(&'a dyn DirectStep),
}

impl<'a> Execution<'a> {
    pub fn of(step: &'a Step) -> Self {
        let execution = match &step.action {
            Action::Approve(step) => Self::Direct(step),
            Action::BackUpEtcd(step) => Self::Direct(step),
            Action::CopyConfigMap(step) => Self::Change(step),
            Action::CopyFile(step) => Self::Change(step),
            Action::CopyKubeconfig(step) => Self::Change(step),
            Action::Delete(step) => Self::Change(step),
            Action::DeletePod(step) => Self::Direct(step),
            Action::EditFile(step) => Self::Change(step),
            Action::ExtendCa(step) => Self::Direct(step),
            Action::InstallCertificate(step) => Self::Change(step),
            Action::IssueCertificate(step) => Self::Change(step),
            Action::OpenPort(step) => Self::Change(step),
            Action::Reload(step) => Self::Direct(step),
            Action::Rename(step) => Self::Change(step),
            Action::Renew(step) => Self::Direct(step),
            Action::Require(step) => Self::Direct(step),
            Action::Restart(step) => Self::Direct(step),
            Action::SetField(step) => Self::Change(step),
            Action::SetMetadata(step) => Self::Change(step),
            Action::UpdateCa(step) => Self::Direct(step),
            Action::Wait(step) => Self::Direct(step),
            Action::Watch(step) => Self::Direct(step),
        };
        debug_assert_eq!(
            matches!(execution, Self::Change(_)),
            step.reverse().is_some(),
            "a rollback restores every `ChangeStep` and no `DirectStep`: {step}"
        );
        execution
    }

    /// Fails if the step must not run now. It changes nothing.
    pub fn guard(self, places: Places, needed: Peers) -> Result<()> {
        match self {
            Self::Change(step) => step.guard(places),
            Self::Direct(step) => step.guard(places, needed),
        }
    }

    /// The places whose state the journal keeps for the step.
    pub fn places(self) -> Vec<Place> {
        match self {
            Self::Change(step) => step.places(),
            Self::Direct(_) => Vec::new(),
        }
    }
}

/// A step that only works out its changes. The runner journals them, makes them and rolls them back.
pub trait ChangeStep {
    /// Every place that [`Self::stage`] may change. Their states are recorded when the plan is shown.
    fn places(&self) -> Vec<Place>;

    /// An extra precondition, if the step has one. It is checked before consent and before the step.
    fn guard(&self, _: Places) -> Result<()> {
        Ok(())
    }

    /// The exact changes, from the live state. Empty if they are all made already.
    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>>;
}

/// A step that acts by itself, and leaves no state that a rollback could restore.
pub trait DirectStep {
    /// An extra precondition, if the step has one. It is checked before consent and before the step.
    fn guard(&self, _: Places, _: Peers) -> Result<()> {
        Ok(())
    }

    /// Must be safe to run twice, because `resume` repeats a step that was interrupted. A step that
    /// changes anything calls [`Runner::mark_changed`] first.
    fn run(&self, runner: &Runner, stop: &StopRequest) -> Result<()>;
}

/// How many of the other masters must be healthy for one to be restarted.
#[derive(Clone, Copy, PartialEq)]
pub enum Peers {
    /// For a fix, which must never make an outage worse.
    All,
    /// For a rollback, which must only keep one master running.
    Any,
}
