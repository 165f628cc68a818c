//! Sets a label or an annotation of an API object.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{places::Staged, runner::Runner},
    journal::Place,
    plan::SetMetadata,
};

impl ChangeStep for SetMetadata {
    fn places(&self) -> Vec<Place> {
        vec![Place::Metadata(self.entry.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let after = Some(self.value.clone());
        runner.change_to(fix, Place::Metadata(self.entry.clone()), after)
    }
}
