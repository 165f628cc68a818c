//! Deletes an API object, after saving a copy of it in the cluster.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{places::Staged, runner::Runner},
    journal::Place,
    plan::Deletion,
};

impl ChangeStep for Deletion {
    fn places(&self) -> Vec<Place> {
        vec![Place::ConfigMap(self.copy.clone()), Place::Original(self.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Some(copy) = runner.places.copy_for(self)? else {
            return Ok(Vec::new());
        };
        let mut staged = runner.create(fix, &self.copy, &copy)?;
        staged.extend(runner.change_to(fix, Place::Original(self.clone()), None)?);
        Ok(staged)
    }
}
