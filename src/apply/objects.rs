//! Reads and changes API objects. Every change names the version that it was decided on.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::change::{Places, State, state_of};
use crate::{
    access::{ApiError, Method},
    facts::ObjectRef,
    plan::MetadataEntry,
};

/// A node's heartbeat changes its version every few seconds, so one conflict means little.
const PATCH_ATTEMPTS: usize = 5;

fn section(entry: &MetadataEntry) -> String {
    format!("{}s", entry.kind.name())
}

fn value_of(entry: &MetadataEntry, object: &Value) -> State {
    object["metadata"][section(entry)][&entry.key].as_str().map(str::to_owned)
}

/// The digest of a ConfigMap's data, whatever order the server lists it in.
pub fn state_of_data(object: &Value) -> State {
    let mut data = object["data"].clone();
    data.sort_all_objects();
    state_of(Some(data.to_string().as_bytes()))
}

impl Places<'_> {
    pub fn object(&self, object: &ObjectRef) -> Result<Option<Value>> {
        self.site.api()?.get(&object.path()).with_context(|| format!("cannot read {object}"))
    }

    pub fn existing_object(&self, object: &ObjectRef) -> Result<Value> {
        self.object(object)?.with_context(|| format!("{object} no longer exists"))
    }

    pub fn metadata(&self, entry: &MetadataEntry) -> Result<State> {
        Ok(self.object(&entry.object)?.and_then(|object| value_of(entry, &object)))
    }

    pub fn set_metadata(&self, entry: &MetadataEntry, from: &State, to: &State) -> Result<()> {
        for _ in 0..PATCH_ATTEMPTS {
            let object = self.existing_object(&entry.object)?;
            ensure!(value_of(entry, &object) == *from, "{entry} was changed by someone else");
            let patch = json!({ "metadata": { "resourceVersion": object["metadata"]["resourceVersion"], section(entry): { &entry.key: to } } });
            match self.site.api()?.call(Method::PATCH, &entry.object.path(), Some(&patch)) {
                Err(ApiError::Conflict) => {}
                result => {
                    return result.map(drop).with_context(|| format!("cannot set {entry}"));
                }
            }
        }
        bail!(
            "{} keeps changing, so {entry} could not be set; find out what writes to it",
            entry.object
        )
    }

    pub fn create(&self, object: &ObjectRef, manifest: &Value) -> Result<()> {
        let created =
            self.site.api()?.call(Method::POST, &object.collection_path(), Some(manifest));
        created.map(drop).with_context(|| format!("cannot create {object}"))
    }

    pub fn delete(&self, object: &ObjectRef) -> Result<()> {
        match self.site.api()?.call(Method::DELETE, &object.path(), None) {
            Ok(_) | Err(ApiError::NotFound) => Ok(()),
            Err(error) => Err(error).with_context(|| format!("cannot delete {object}")),
        }
    }
}
