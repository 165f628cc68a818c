//! Renames a file or a folder.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{places::Staged, runner::Runner},
    journal::Place,
    plan::Rename,
};

impl ChangeStep for Rename {
    fn places(&self) -> Vec<Place> {
        vec![self.place()]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        runner.change_to(fix, self.place(), Some(self.to.clone()))
    }
}

impl Rename {
    fn place(&self) -> Place {
        Place::Name { file: self.file.clone(), to: self.to.clone() }
    }
}
