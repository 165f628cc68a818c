//! One file for each kind of step. The file of the same name in `apply/steps/` runs it.
//!
//! To add a kind, implement [`StepKind`] in a new file and add a variant to [`Action`]. The compiler
//! then asks for the rest.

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

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::{
    approve::{Approval, Wanted},
    back_up_etcd::EtcdBackup,
    copy_config_map::ConfigMapCopy,
    copy_file::CopyFile,
    copy_kubeconfig::{AccountToken, KubeconfigCopy},
    delete::Deletion,
    delete_pod::DeletePod,
    edit_file::EditFile,
    extend_ca::CaExtension,
    install_certificate::{Destination, Installation},
    issue_certificate::ClientCertificate,
    open_port::{FirewallRule, OpenPort},
    reload::Reload,
    rename::Rename,
    renew::{NewKey, Renewal},
    require::Require,
    restart::{Endpoint, EtcdEndpoint, Restart, Service},
    set_field::SetField,
    set_metadata::{MetadataEntry, MetadataKind, SetMetadata},
    update_ca::CaUpdate,
    wait::{Condition, Wait},
    watch::Watch,
};
use super::{
    FileRef, Risk,
    by_hand::{Commands, RunbookWriter},
};

/// What a step does. Journals store it, so the serialised names never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Action {
    Approve(Approval),
    BackUpEtcd(EtcdBackup),
    CopyConfigMap(ConfigMapCopy),
    CopyFile(CopyFile),
    CopyKubeconfig(KubeconfigCopy),
    Delete(Deletion),
    DeletePod(DeletePod),
    EditFile(EditFile),
    ExtendCa(CaExtension),
    InstallCertificate(Installation),
    IssueCertificate(ClientCertificate),
    #[serde(rename = "open")]
    OpenPort(OpenPort),
    Reload(Reload),
    Rename(Rename),
    Renew(Renewal),
    Require(Require),
    Restart(Restart),
    SetField(SetField),
    SetMetadata(SetMetadata),
    UpdateCa(CaUpdate),
    #[serde(rename = "await")]
    Wait(Wait),
    Watch(Watch),
}

impl Action {
    pub(super) fn kind(&self) -> &dyn StepKind {
        match self {
            Self::Approve(step) => step,
            Self::BackUpEtcd(step) => step,
            Self::CopyConfigMap(step) => step,
            Self::CopyFile(step) => step,
            Self::CopyKubeconfig(step) => step,
            Self::Delete(step) => step,
            Self::DeletePod(step) => step,
            Self::EditFile(step) => step,
            Self::ExtendCa(step) => step,
            Self::InstallCertificate(step) => step,
            Self::IssueCertificate(step) => step,
            Self::OpenPort(step) => step,
            Self::Reload(step) => step,
            Self::Rename(step) => step,
            Self::Renew(step) => step,
            Self::Require(step) => step,
            Self::Restart(step) => step,
            Self::SetField(step) => step,
            Self::SetMetadata(step) => step,
            Self::UpdateCa(step) => step,
            Self::Wait(step) => step,
            Self::Watch(step) => step,
        }
    }
}

/// What every kind of step must state. `Display` describes the step in previews and progress lines.
///
/// No method has a default: a wrong guess here would skip consent, a guard or a rollback.
pub(super) trait StepKind: fmt::Display {
    /// The risk of the step alone. Its [`Impact`](super::Impact)s can only raise it.
    fn risk(&self) -> Risk;

    /// Everything that the step changes. Empty for a step that only reads.
    fn targets(&self) -> Vec<Target<'_>>;

    fn reverse(&self) -> Reverse;

    /// The commands with which a person does and reverses the step without ocp-fix.
    fn by_hand(&self, writer: &mut RunbookWriter) -> Commands;
}

/// Something that a step changes. Locks, `--limit` and `--batch` depend on it.
#[derive(PartialEq)]
pub(super) enum Target<'a> {
    /// A file on the machine that ocp-fix runs on.
    Local,
    /// A file or a setting on this host.
    Host(&'a str),
    /// A service that is down while the step restarts it.
    Service { host: &'a str, name: String },
    /// An API object.
    Api,
}

impl<'a> Target<'a> {
    pub(super) fn machine_of(file: &'a FileRef) -> Self {
        file.host.as_deref().map_or(Self::Local, Self::Host)
    }
}

/// What a rollback or `undo` does about a step.
pub(super) enum Reverse {
    /// Restores what the step changed. The text says how.
    Restore(String),
    /// The same, but something `remains`, which is told as a sentence.
    RestorePartly { how: String, remains: &'static str },
    /// Nothing can be restored. The sentence says why.
    Impossible(&'static str),
    /// The step makes a service load the changes before it. It runs again after they are restored.
    RunAgain,
    /// The step only reads, and must pass again after the rollback.
    CheckAgain,
    /// The step only reads.
    NotNeeded,
}
