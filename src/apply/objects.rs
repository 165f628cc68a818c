//! Reads and changes API objects. Every change names the version that it was decided on.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::places::{Places, state_of};
use crate::{
    access::{ApiError, Method},
    journal::State,
    model::ObjectRef,
    plan::{MetadataEntry, ObjectField},
};

/// A node's heartbeat changes its version every few seconds, so a conflict is retried.
const PATCH_ATTEMPTS: usize = 5;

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
        Ok(self.value(&entry.field())?.and_then(|value| Some(value.as_str()?.to_owned())))
    }

    pub fn field(&self, field: &ObjectField) -> Result<State> {
        Ok(self.value(field)?.map(|value| value.to_string()))
    }

    pub fn set_metadata(&self, entry: &MetadataEntry, from: &State, to: &State) -> Result<()> {
        self.swap(&entry.field(), &json!(from), &json!(to))
            .with_context(|| format!("cannot set {entry}"))
    }

    pub fn set_field(&self, field: &ObjectField, from: &State, to: &State) -> Result<()> {
        let value = |state: &State| serde_json::from_str(state.as_deref().unwrap_or("null"));
        self.swap(field, &value(from)?, &value(to)?).with_context(|| format!("cannot set {field}"))
    }

    fn value(&self, field: &ObjectField) -> Result<Option<Value>> {
        Ok(self.object(&field.object)?.and_then(|object| field.value_in(&object).cloned()))
    }

    /// Null stands for no value.
    fn swap(&self, field: &ObjectField, from: &Value, to: &Value) -> Result<()> {
        self.patch(&field.object, |object| {
            let is_as_expected = field.value_in(object).unwrap_or(&Value::Null) == from;
            let patch = field.patch(object, to).filter(|_| is_as_expected);
            patch.context("it was changed by someone else")
        })
    }

    /// Sends the merge patch that `patch_for` makes for the object as it is now.
    pub fn patch(
        &self,
        object: &ObjectRef,
        patch_for: impl Fn(&Value) -> Result<Value>,
    ) -> Result<()> {
        for _ in 0..PATCH_ATTEMPTS {
            let current = self.existing_object(object)?;
            let mut patch = patch_for(&current)?;
            patch["metadata"]["resourceVersion"] = current["metadata"]["resourceVersion"].clone();
            match self.site.api()?.call(Method::PATCH, &object.path(), Some(&patch)) {
                Err(ApiError::Conflict) => {}
                result => return Ok(result.map(drop)?),
            }
        }
        bail!("{object} keeps changing; find out what writes to it")
    }

    pub fn create(&self, object: &ObjectRef, manifest: &Value) -> Result<()> {
        let created =
            self.site.api()?.call(Method::POST, &object.collection_path(), Some(manifest));
        created.map(drop).with_context(|| format!("cannot create {object}"))
    }

    /// The manifest has to name the version that it replaces.
    pub fn put(&self, object: &ObjectRef, manifest: &Value) -> Result<()> {
        let sent = self.site.api()?.call(Method::PUT, &object.path(), Some(manifest));
        sent.map(drop).with_context(|| format!("cannot replace {object}"))
    }

    pub fn delete(&self, object: &ObjectRef) -> Result<()> {
        match self.site.api()?.call(Method::DELETE, &object.path(), None) {
            Ok(_) | Err(ApiError::NotFound) => Ok(()),
            Err(error) => Err(error).with_context(|| format!("cannot delete {object}")),
        }
    }
}
