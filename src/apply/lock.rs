//! One run at a time: a file on each reachable master, an API object where there is no SSH, and a
//! hidden file beside an inventory.

use std::{fmt, path::Path};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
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
    model::{Facts, Kind, ObjectRef, Resource, Source, ValidatingWebhooks},
    plan::{Action, EditFile, FileRef, Plan, Step},
};

const MASTER_LOCK: &str = "/var/lib/ocp-fix/lock";
const LOCK_NAME: &str = "ocp-fix-lock";
const HOLDER_ANNOTATION: &str = "ocp-fix/holder";

#[derive(Serialize, Deserialize)]
struct Holder {
    run: String,
    owner: Owner,
    since: Timestamp,
    /// Whoever breaks the lock may not have the run's journal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    loosens: Vec<Loosening>,
}

/// An edit of a `Loosen` stage.
#[derive(Clone, Serialize, Deserialize)]
struct Loosening {
    subject: String,
    edit: EditFile,
}

#[derive(Clone, PartialEq)]
enum Lock {
    File(FileRef),
    Object(ObjectRef),
}

pub struct Locks<'a> {
    places: Places<'a>,
    run: String,
    /// Each with the text that says who holds it.
    held: Vec<(Lock, String)>,
    loosens: Vec<Loosening>,
    /// The holders of the locks that this run has broken.
    broken: Vec<Holder>,
}

impl<'a> Locks<'a> {
    pub fn new(places: Places<'a>, run: &str) -> Self {
        Self {
            places,
            run: run.to_owned(),
            held: Vec::new(),
            loosens: Vec::new(),
            broken: Vec::new(),
        }
    }

    /// The caller holds the run's journal, so a lock of this run from this machine has no living process.
    pub fn take(
        &mut self,
        plan: &Plan,
        facts: &Facts,
        break_lock: bool,
        prompter: &dyn Prompter,
    ) -> Result<()> {
        let tasks =
            plan.stages.iter().filter(|stage| stage.loosens()).flat_map(|stage| &stage.tasks);
        self.loosens.extend(tasks.flat_map(|task| {
            let edits = task.steps.iter().filter_map(Step::file_edit);
            edits.map(|edit| Loosening { subject: task.subject.clone(), edit: edit.clone() })
        }));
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
                self.take_in_api(plan, facts, break_lock, prompter)?;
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
            if plan.loosens() || !self.held.iter().any(|(held, _)| *held == lock) {
                self.acquire(lock, break_lock, prompter)?;
            }
        }
        Ok(())
    }

    /// A dead webhook may refuse to let a Lease be created or deleted. No webhook is asked about a
    /// webhook configuration, so on OpenShift 4 an empty one is a second kind of lock.
    fn take_in_api(
        &mut self,
        plan: &Plan,
        facts: &Facts,
        break_lock: bool,
        prompter: &dyn Prompter,
    ) -> Result<()> {
        if self.held.iter().any(|(lock, _)| matches!(lock, Lock::Object(_))) {
            return Ok(());
        }
        let usual = self.api_lock()?;
        if !facts.cluster.is_openshift_4 {
            return self.acquire(usual, break_lock, prompter);
        }
        let exempt = Lock::Object(ValidatingWebhooks::named(LOCK_NAME));
        let is_refused = |error: &anyhow::Error| format!("{error:#}").contains("failed calling");
        let tried =
            (!changes_a_webhook(plan)).then(|| self.acquire(usual.clone(), break_lock, prompter));
        let other = match tried {
            Some(Ok(())) => exempt,
            Some(Err(error)) if !is_refused(&error) => return Err(error),
            Some(Err(_)) | None => self.acquire(exempt, break_lock, prompter).map(|()| usual)?,
        };
        // Each run looks at the other lock after it has taken its own, so two cannot both go on.
        match self
            .holder_of(&other)?
            .map(|it| self.clear_or_refuse(&other, &it, break_lock, prompter))
        {
            Some(Err(error)) if !is_refused(&error) => Err(error),
            _ => Ok(()),
        }
    }

    /// The run whose lock was broken, and the subjects on which its temporary edits are in effect now.
    /// A file that cannot be read counts.
    pub fn left_loosened(&self) -> (Option<String>, Vec<String>) {
        let is_in_effect = |Loosening { edit: EditFile { file, edit }, .. }: &Loosening| {
            let text = self.places.existing_text(file);
            text.map_or(true, |text| edit.apply(&file.path, Some(&text)).is_ok_and(|it| it == text))
        };
        let all = self
            .broken
            .iter()
            .flat_map(|holder| holder.loosens.iter().map(move |it| (&holder.run, it)));
        let left =
            all.unique_by(|(_, it)| &it.subject).filter(|(_, it)| is_in_effect(it)).collect_vec();
        let subjects = left.iter().map(|(_, it)| it.subject.clone());
        (left.first().map(|(run, _)| run.to_string()), subjects.collect())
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
        let mut own = None;
        match self.holder_of(&lock)? {
            Some(holder) if self.is_own(&holder) => own = Some(holder),
            Some(holder) => self.clear_or_refuse(&lock, &holder, break_lock, prompter)?,
            None => {}
        }
        if let Some(holder) = &own {
            self.held.push((lock.clone(), holder.clone()));
            let known = serde_json::from_str::<Holder>(holder)?.loosens.len();
            if known >= self.loosens.len() || matches!(lock, Lock::Object(_)) {
                return Ok(());
            }
        }
        let holder = serde_json::to_string(&Holder {
            run: self.run.clone(),
            owner: Owner::of_this_process(),
            since: Timestamp::now(),
            loosens: self.loosens.clone(),
        })?;
        let created = self
            .write(&lock, own.as_deref(), &holder)
            .with_context(|| format!("cannot take the lock {lock}"));
        // It may be ours even after an error, if only the reply was lost.
        self.held.push((lock, holder));
        created
    }

    fn write(&self, lock: &Lock, old: Option<&str>, holder: &str) -> Result<()> {
        match lock {
            Lock::File(file) => {
                self.places.replace(file, &state_of(old.map(str::as_bytes)), holder.into(), 0o644)
            }
            Lock::Object(object) => {
                let kinds = [Lease::KIND, ConfigMap::KIND, ValidatingWebhooks::RESOURCE.kind];
                let kind = kinds.into_iter().find(|it| it.eq_ignore_ascii_case(&object.kind));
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
        &mut self,
        lock: &Lock,
        holder: &str,
        break_lock: bool,
        prompter: &dyn Prompter,
    ) -> Result<()> {
        let parsed = serde_json::from_str(holder).ok();
        let held = match &parsed {
            Some(Holder { run, owner, since, .. }) => {
                format!("{lock} is held by run {run} of {owner}, since {since:.0}")
            }
            None => format!("{lock} is held, and does not say by whom"),
        };
        if !break_lock && !self.is_own(holder) {
            bail!(
                "{held}; wait for that run, or resume or undo it where it was started. If that run will never continue, pass --break-lock"
            );
        }
        prompter.on_event(RunEvent::Warning(&format!("Breaking the lock: {held}.")));
        if !self.is_own(holder) {
            self.broken.extend(parsed);
        }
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
        Ok(Lock::Object(resource.object(Some("kube-system"), LOCK_NAME)))
    }
}

/// Its `undo` makes the webhook refuse again, before the lock is released.
pub fn changes_a_webhook(plan: &Plan) -> bool {
    plan.steps().any(|step| {
        matches!(&step.action, Action::SetField(set) if set.field.object.kind.ends_with("webhookconfiguration"))
    })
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
