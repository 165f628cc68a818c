//! Creates a ConfigMap as an edited copy of another.

use anyhow::{Context, Result};
use serde_json::json;

use super::ChangeStep;
use crate::{
    apply::{places::Staged, runner::Runner},
    journal::Place,
    plan::ConfigMapCopy,
};

impl ChangeStep for ConfigMapCopy {
    fn places(&self) -> Vec<Place> {
        vec![Place::ConfigMap(self.to.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Self { from, to, key, .. } = self;
        let mut data = runner.places.existing_object(from)?["data"].take();
        let text =
            data[key].as_str().with_context(|| format!("{from} has no key {key}"))?.to_owned();
        let edited = self.edited(&text);
        data[key] = json!(edited.with_context(|| format!("cannot edit the copy of {from}"))?);
        let manifest = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": to.name }, "data": data });
        runner.create(fix, to, &manifest)
    }
}
