//! Deleting an API object so that it can be restored. Its copy stays in the cluster.

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::places::{Places, state_of};
use crate::{
    journal::State,
    model::{COPY_KEY, ORIGINAL_ANNOTATION, REMINDER},
    plan::Deletion,
};

const WRITTEN_BY_THE_SERVER: [&str; 6] =
    ["uid", "resourceVersion", "creationTimestamp", "selfLink", "generation", "managedFields"];

/// The manifest from which the object can be created again.
fn manifest_of(mut object: Value) -> String {
    if let Some(fields) = object.as_object_mut() {
        fields.remove("status");
    }
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !WRITTEN_BY_THE_SERVER.contains(&key.as_str()));
    }
    object.sort_all_objects();
    object.to_string()
}

impl Places<'_> {
    /// The object that holds the copy.
    pub fn copy_for(&self, deletion: &Deletion) -> Result<Option<Value>> {
        let Some(manifest) = self.object(&deletion.object)?.map(manifest_of) else {
            return Ok(None);
        };
        let (kind, data) = match deletion.is_secret() {
            true => ("Secret", BASE64_STANDARD.encode(manifest)),
            false => ("ConfigMap", manifest),
        };
        let mut metadata = json!({
            "name": deletion.copy.name,
            "annotations": { ORIGINAL_ANNOTATION: deletion.object.to_string() },
        });
        if let Some(reminder) = &deletion.reminder {
            metadata["labels"] = json!({ REMINDER: "true" });
            metadata["annotations"][REMINDER] = json!(reminder);
        }
        let data = json!({ COPY_KEY: data });
        Ok(Some(json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, "data": data })))
    }

    /// An object that a controller has created again counts as deleted.
    pub fn state_of_original(&self, deletion: &Deletion) -> Result<State> {
        let mut manifest = self.object(&deletion.object)?.map(manifest_of);
        if deletion.comes_back
            && let Some(saved) = self.saved_manifest(deletion)?
        {
            manifest.take_if(|current| *current != saved);
        }
        Ok(state_of(manifest.as_deref().map(str::as_bytes)))
    }

    pub fn restore(&self, deletion: &Deletion) -> Result<()> {
        let Deletion { object, copy, .. } = deletion;
        let missing = || format!("the copy {copy} is missing or damaged; create {object} by hand");
        let saved = self.saved_manifest(deletion)?.with_context(missing)?;
        let mut manifest: Value = serde_json::from_str(&saved).ok().with_context(missing)?;
        let Some(successor) = self.object(object)? else {
            return self.create(object, &manifest);
        };
        manifest["metadata"]["resourceVersion"] = successor["metadata"]["resourceVersion"].clone();
        self.put(object, &manifest)
    }

    fn saved_manifest(&self, deletion: &Deletion) -> Result<Option<String>> {
        let copy = self.object(&deletion.copy)?;
        Ok(copy.as_ref().and_then(|copy| copy["data"][COPY_KEY].as_str()).and_then(|data| {
            match deletion.is_secret() {
                true => String::from_utf8(BASE64_STANDARD.decode(data).ok()?).ok(),
                false => Some(data.to_owned()),
            }
        }))
    }
}
