//! Reads, changes and restores the places that the journal names.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};

use super::{objects::state_of_data, reversal::Reversal};
use crate::{
    access::{Digest, Machine, Request},
    journal::{Change, Place, State},
    plan::FileRef,
    sources::Site,
};

const HOST_STATE_DIR: &str = "/var/lib/ocp-fix";
pub const PUBLIC_MODE: u32 = 0o644;
pub const PRIVATE_MODE: u32 = 0o600;

/// A change with the content that it needs, which stays out of the journal.
pub struct Staged {
    pub change: Change,
    pub content: Vec<u8>,
    pub mode: u32,
}

impl Staged {
    pub fn file(file: &FileRef, before: State, content: Vec<u8>, mode: u32) -> Self {
        let change =
            Change { place: Place::File(file.clone()), before, after: state_of(Some(&content)) };
        Self { change, content, mode }
    }
}

impl From<Change> for Staged {
    fn from(change: Change) -> Self {
        Self { change, content: Vec::new(), mode: 0 }
    }
}

pub fn state_of(content: Option<&[u8]>) -> State {
    content.map(|content| Digest::of(content).0)
}

/// The time that a restored file gets. A scan compares it with the start of the file's service.
#[derive(Clone, Copy, PartialEq)]
pub enum FileTime {
    Now,
    /// For an edit that the service has never loaded.
    Original,
}

#[derive(Default)]
struct Extra {
    backup: Option<FileRef>,
    time_of: Option<FileRef>,
}

/// Reads and changes places.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub site: &'a Site,
    pub state_dir: &'a Path,
}

impl Places<'_> {
    /// The machine, and ocp-fix's own folder on it.
    pub fn machine(&self, host: Option<&str>) -> Result<(Arc<dyn Machine>, String)> {
        Ok(match host {
            Some(host) => (self.site.machine(host)?, HOST_STATE_DIR.to_owned()),
            None => (self.site.own_machine(), self.state_dir.display().to_string()),
        })
    }

    pub fn read(&self, file: &FileRef) -> Result<Option<Vec<u8>>> {
        let read = || {
            let (machine, state) = self.machine(file.host.as_deref())?;
            let [settled, content] =
                machine.ask([Request::WaitForLock { state }, Request::File(file.path.clone())])?;
            settled.output().and(content.optional())
        };
        read().with_context(|| format!("cannot read {file}"))
    }

    pub fn existing_text(&self, file: &FileRef) -> Result<String> {
        as_text(file, self.read(file)?)?.with_context(|| format!("{file} no longer exists"))
    }

    pub fn observe(&self, place: &Place) -> Result<State> {
        match place {
            Place::File(file) => Ok(state_of(self.read(file)?.as_deref())),
            Place::Metadata(entry) => self.metadata(entry),
            Place::Field(field) => self.field(field),
            Place::FirewallRule(rule) => self.state_of_firewall_rule(rule),
            Place::Original(deletion) => self.state_of_original(deletion),
            Place::ConfigMap(object) => Ok(self.object(object)?.as_ref().and_then(state_of_data)),
            Place::Name { file, to } => {
                let (machine, state) = self.machine(file.host.as_deref())?;
                let requests = [
                    Request::WaitForLock { state },
                    Request::Exists(file.path.clone()),
                    Request::Exists(file.sibling(to).path),
                ];
                let [settled, old, new] =
                    machine.ask(requests).with_context(|| format!("cannot look at {file}"))?;
                settled.output()?;
                Ok(match (old.optional()?, new.optional()?) {
                    (Some(_), None) => Some(file.name().to_owned()),
                    (None, Some(_)) => Some(to.clone()),
                    (Some(_), Some(_)) => Some("both".to_owned()),
                    (None, None) => None,
                })
            }
        }
    }

    /// Refuses a place that is in neither of the change's states.
    pub fn has_happened(&self, change: &Change) -> Result<bool> {
        match self.observe(&change.place)? {
            state if state == change.after => Ok(true),
            state if state == change.before => Ok(false),
            _ => bail!(Reversal::Conflict.describe(&change.place)),
        }
    }

    pub fn make(&self, run: &str, Staged { change, content, mode }: Staged) -> Result<()> {
        match &change.place {
            Place::File(file) => {
                let backup = change
                    .before
                    .as_ref()
                    .map(|digest| self.backup_of(run, file, digest))
                    .transpose()?;
                self.replace_with(
                    file,
                    &change.before,
                    content,
                    mode,
                    Extra { backup, time_of: None },
                )
            }
            Place::Name { file, to } => self.rename(file, &file.sibling(to)),
            Place::Metadata(entry) => self.set_metadata(entry, &change.before, &change.after),
            Place::Field(field) => self.set_field(field, &change.before, &change.after),
            Place::Original(deletion) if content.is_empty() => self.delete(&deletion.object),
            Place::Original(deletion) => {
                self.put(&deletion.object, &serde_json::from_slice(&content)?)
            }
            Place::FirewallRule(rule) => self.set_firewall_rule(rule, true),
            Place::ConfigMap(object) => self.create(object, &serde_json::from_slice(&content)?),
        }
    }

    /// Takes a place from the state after the change to the one before it.
    pub fn revert(&self, run: &str, change: &Change, time: FileTime) -> Result<()> {
        match (&change.place, &change.before) {
            (Place::File(file), Some(digest)) => {
                let content = self.backup(run, file, digest)?;
                let backup = self.backup_of(run, file, digest)?;
                let extra =
                    Extra { time_of: (time == FileTime::Original).then_some(backup), backup: None };
                self.replace_with(file, &change.after, content, PRIVATE_MODE, extra)?;
            }
            (Place::File(file), None) => {
                self.remove(file, Digest(change.after.clone().unwrap_or_default()))?
            }
            (Place::Name { file, to }, _) => self.rename(&file.sibling(to), file)?,
            (Place::Metadata(entry), before) => self.set_metadata(entry, &change.after, before)?,
            (Place::ConfigMap(object), _) => self.delete(object)?,
            (Place::Field(field), before) => self.set_field(field, &change.after, before)?,
            (Place::Original(deletion), _) => self.restore(deletion)?,
            (Place::FirewallRule(rule), _) => self.set_firewall_rule(rule, false)?,
        }
        ensure!(
            self.observe(&change.place)? == change.before,
            "{} still differs from its original state after the rollback",
            change.place
        );
        Ok(())
    }

    /// Only if the file is still in the state `before`.
    pub fn replace(
        &self,
        file: &FileRef,
        before: &State,
        content: Vec<u8>,
        mode: u32,
    ) -> Result<()> {
        self.replace_with(file, before, content, mode, Extra::default())
    }

    fn replace_with(
        &self,
        file: &FileRef,
        before: &State,
        content: Vec<u8>,
        mode: u32,
        extra: Extra,
    ) -> Result<()> {
        let [backup, time_of] = [extra.backup, extra.time_of].map(|file| Some(file?.path));
        let (path, before) = (file.path.clone(), before.clone().map(Digest));
        let request =
            |state| Request::Replace { state, path, before, backup, time_of, mode, content };
        self.perform(file.host.as_deref(), request).with_context(|| format!("cannot write {file}"))
    }

    /// The content that the file had when its digest was this one.
    pub fn backup(&self, run: &str, file: &FileRef, digest: &str) -> Result<Vec<u8>> {
        let backup = self.backup_of(run, file, digest)?;
        let content = self.read(&backup)?.filter(|content| Digest::of(content).0 == digest);
        content.with_context(|| {
            format!("the backup {backup} is missing or damaged; restore {file} by hand")
        })
    }

    /// The folder of a run's backups on a host, or on this machine.
    pub fn backups(&self, run: &str, host: Option<&str>) -> Result<FileRef> {
        let (_, state) = self.machine(host)?;
        Ok(FileRef { host: host.map(str::to_owned), path: format!("{state}/backups/{run}") })
    }

    pub fn remove(&self, file: &FileRef, before: Digest) -> Result<()> {
        self.perform(file.host.as_deref(), |state| Request::Remove {
            state,
            path: file.path.clone(),
            before,
        })
        .with_context(|| format!("cannot remove {file}"))
    }

    fn rename(&self, from: &FileRef, to: &FileRef) -> Result<()> {
        self.perform(from.host.as_deref(), |state| Request::Rename {
            state,
            from: from.path.clone(),
            to: to.path.clone(),
        })
        .with_context(|| format!("cannot rename {from}"))
    }

    pub fn perform(
        &self,
        host: Option<&str>,
        request: impl FnOnce(String) -> Request,
    ) -> Result<()> {
        let (machine, state) = self.machine(host)?;
        machine.ask_one(request(state))?.output().map(drop)
    }

    pub fn backup_of(&self, run: &str, file: &FileRef, digest: &str) -> Result<FileRef> {
        let folder = self.backups(run, file.host.as_deref())?.path;
        Ok(file.sibling(&format!("{folder}/{}.{digest:.12}", file.name())))
    }
}

pub fn as_text(file: &FileRef, content: Option<Vec<u8>>) -> Result<Option<String>> {
    let text = content.map(String::from_utf8).transpose().ok();
    text.with_context(|| {
        format!("{file} is not UTF-8, so it cannot be edited safely; convert it with iconv")
    })
}
