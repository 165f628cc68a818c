//! Sets one field of an API object.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{places::Staged, runner::Runner},
    journal::Place,
    plan::SetField,
};

impl ChangeStep for SetField {
    fn places(&self) -> Vec<Place> {
        vec![Place::Field(self.field.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let after = (!self.value.is_null()).then(|| self.value.to_string());
        runner.change_to(fix, Place::Field(self.field.clone()), after)
    }
}
