//! What the steps share to work out their exact changes from the live state.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{objects::state_of_data, places::Staged, runner::Runner};
use crate::{
    formats::program::Program,
    journal::{Change, Place, State},
    model::ObjectRef,
};

#[derive(Debug, thiserror::Error)]
#[error("{0} has changed since the plan was shown; run `{program} apply` again to see a new plan", program = Program)]
pub(super) struct ChangedMeanwhile(String);

impl Runner<'_> {
    /// Empty if the place is in that state already.
    pub(super) fn change_to(&self, fix: usize, place: Place, after: State) -> Result<Vec<Staged>> {
        let before = self.places.observe(&place)?;
        if before == after {
            return Ok(Vec::new());
        }
        Ok(vec![Change { before: self.ensure_as_shown(fix, &place, before)?, place, after }.into()])
    }

    /// Stages the creation of a ConfigMap or a Secret.
    pub(super) fn create(
        &self,
        fix: usize,
        object: &ObjectRef,
        manifest: &Value,
    ) -> Result<Vec<Staged>> {
        let mut staged =
            self.change_to(fix, Place::ConfigMap(object.clone()), state_of_data(manifest))?;
        staged.iter_mut().for_each(|staged| staged.content = manifest.to_string().into_bytes());
        Ok(staged)
    }

    /// Returns `state`, or fails if the plan was shown with the place in another state.
    pub(super) fn ensure_as_shown(&self, fix: usize, place: &Place, state: State) -> Result<State> {
        let expected = self.journal.with(|history| history.expected(fix, place));
        ensure!(expected.as_ref() == Some(&state), ChangedMeanwhile(place.to_string()));
        Ok(state)
    }
}
