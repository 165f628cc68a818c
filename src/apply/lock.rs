//! One run at a time: a file on each reachable master, an API object where there is no SSH, and a
//! hidden file beside an inventory.

use std::{fmt, path::Path};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use k8s_openapi::{
    Resource as _,
    api::{coordination::v1::Lease, core::v1::ConfigMap},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Prompter, RunEvent,
    places::{Places, state_of},
};
use crate::{
    access::Digest,
    journal::Owner,
    model::{Facts, ObjectRef, Resource, Source},
    plan::{FileRef, Plan, Step},
};

const MASTER_LOCK: &str = "/var/lib/ocp-fix/lock";
const HOLDER_ANNOTATION: &str = "ocp-fix/holder";

#[derive(Serialize, Deserialize)]
struct Holder {
    run: String,
    owner: Owner,
    since: Timestamp,
}

#[derive(PartialEq)]
enum Lock {
    File(FileRef),
    Object(ObjectRef),
}

pub struct Locks<'a> {
    places: Places<'a>,
    run: String,
    /// Each with the text that says who holds it.
    held: Vec<(Lock, String)>,
}

impl<'a> Locks<'a> {
    pub fn new(places: Places<'a>, run: &str) -> Self {
        Self { places, run: run.to_owned(), held: Vec::new() }
    }

    /// The caller holds the run's journal, so a lock of this run from this machine has no living process.
    pub fn take(
        &mut self,
        plan: &Plan,
        facts: &Facts,
        break_lock: bool,
        prompter: &dyn Prompter,
    ) -> Result<()> {
        let mut locks = Vec::new();
        if plan.steps().any(Step::is_local) {
            locks.extend(
                self.places.site.sources().inventories.iter().map(|path| inventory_lock(path)),
            );
        }
        if plan.steps().any(|step| !step.is_local()) {
            let masters: Vec<_> = facts
                .masters()
                .filter(|master| master.was_read())
                .map(|master| Lock::File(FileRef::on(master, MASTER_LOCK)))
                .collect();
            if masters.is_empty() {
                locks.push(self.api_lock()?);
            } else {
                match self.api_lock().and_then(|lock| Ok((self.holder_of(&lock)?, lock))) {
                    // Someone without SSH may be at work.
                    Ok((Some(holder), lock)) => {
                        self.clear_or_refuse(&lock, &holder, break_lock, prompter)?
                    }
                    Err(error)
                        if facts.source_gap(Source::Api).is_none()
                            && plan.steps().any(Step::uses_api) =>
                    {
                        return Err(error.context("cannot tell whether another run holds the lock"));
                    }
                    // A fix that changes only hosts has to work while the API is down.
                    Ok((None, _)) | Err(_) => {}
                }
            }
            locks.extend(masters);
        }
        for lock in locks {
            if !self.held.iter().any(|(held, _)| *held == lock) {
                self.acquire(lock, break_lock, prompter)?;
            }
        }
        Ok(())
    }

    pub fn release(&mut self, prompter: &dyn Prompter) {
        for (lock, holder) in std::mem::take(&mut self.held) {
            if let Err(error) = self.clear(&lock, &holder) {
                prompter.on_event(RunEvent::Warning(&format!(
                    "The lock stays ({error:#}). Any other run will need --break-lock."
                )));
            }
        }
    }

    fn acquire(&mut self, lock: Lock, break_lock: bool, prompter: &dyn Prompter) -> Result<()> {
        match self.holder_of(&lock)? {
            Some(holder) if self.is_own(&holder) => {
                self.held.push((lock, holder));
                return Ok(());
            }
            Some(holder) => self.clear_or_refuse(&lock, &holder, break_lock, prompter)?,
            None => {}
        }
        let holder = serde_json::to_string(&Holder {
            run: self.run.clone(),
            owner: Owner::of_this_process(),
            since: Timestamp::now(),
        })?;
        let created =
            self.create(&lock, &holder).with_context(|| format!("cannot take the lock {lock}"));
        // It may be ours even after an error, if only the reply was lost.
        self.held.push((lock, holder));
        created
    }

    fn create(&self, lock: &Lock, holder: &str) -> Result<()> {
        match lock {
            Lock::File(file) => {
                self.places.replace(file, &state_of(None), holder.into(), 0o644, None)
            }
            Lock::Object(object) => {
                let kind = if object.kind == "lease" { "Lease" } else { "ConfigMap" };
                let metadata =
                    json!({ "name": object.name, "annotations": { HOLDER_ANNOTATION: holder } });
                self.places.create(object, &json!({ "apiVersion": object.api_version, "kind": kind, "metadata": metadata }))
            }
        }
    }

    fn is_own(&self, holder: &str) -> bool {
        serde_json::from_str::<Holder>(holder).is_ok_and(|holder| {
            holder.run == self.run && holder.owner.machine == Owner::of_this_process().machine
        })
    }

    fn clear_or_refuse(
        &self,
        lock: &Lock,
        holder: &str,
        break_lock: bool,
        prompter: &dyn Prompter,
    ) -> Result<()> {
        let held = match serde_json::from_str(holder) {
            Ok(Holder { run, owner, since }) => {
                format!("{lock} is held by run {run} of {owner}, since {since:.0}")
            }
            Err(_) => format!("{lock} is held, and does not say by whom"),
        };
        if !break_lock && !self.is_own(holder) {
            bail!(
                "{held}; wait for that run, or resume or undo it where it was started. If that run will never continue, pass --break-lock"
            );
        }
        prompter.on_event(RunEvent::Warning(&format!("Breaking the lock: {held}.")));
        self.clear(lock, holder)
    }

    fn holder_of(&self, lock: &Lock) -> Result<Option<String>> {
        Ok(match lock {
            Lock::File(file) => {
                self.places.read(file)?.map(|text| String::from_utf8_lossy(&text).into_owned())
            }
            Lock::Object(object) => {
                let object = self.places.object(object)?;
                object.map(|object| {
                    object["metadata"]["annotations"][HOLDER_ANNOTATION]
                        .as_str()
                        .unwrap_or_default()
                        .to_owned()
                })
            }
        })
    }

    /// Leaves a lock that someone else has taken since.
    fn clear(&self, lock: &Lock, holder: &str) -> Result<()> {
        if self.holder_of(lock)?.as_deref() != Some(holder) {
            return Ok(());
        }
        match lock {
            Lock::File(file) => self.places.remove(file, Digest::of(holder.as_bytes())),
            Lock::Object(object) => self.places.delete(object),
        }
    }

    /// OpenShift 3 has no Leases.
    fn api_lock(&self) -> Result<Lock> {
        let group = format!("/apis/{}", Lease::API_VERSION);
        let resource = match self.places.site.api()?.get::<Value>(&group)? {
            Some(_) => Resource::built_in::<Lease>(),
            None => Resource::built_in::<ConfigMap>(),
        };
        Ok(Lock::Object(resource.object(Some("kube-system"), "ocp-fix-lock")))
    }
}

/// Ansible ignores hidden files.
fn inventory_lock(inventory: &Path) -> Lock {
    let name = ".ocp-fix.lock";
    let path =
        if inventory.is_dir() { inventory.join(name) } else { inventory.with_file_name(name) };
    Lock::File(FileRef::own(&path.to_string_lossy()))
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(file) => write!(f, "{file}"),
            Self::Object(object) => write!(f, "{object}"),
        }
    }
}
