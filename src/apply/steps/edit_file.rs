//! Edits a text file.

use anyhow::Result;

use super::ChangeStep;
use crate::{
    apply::{
        places::{PUBLIC_MODE, Staged, as_text, state_of},
        runner::Runner,
    },
    journal::Place,
    plan::EditFile,
};

impl ChangeStep for EditFile {
    fn places(&self) -> Vec<Place> {
        vec![Place::File(self.file.clone())]
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Self { file, edit } = self;
        let old = as_text(file, runner.places.read(file)?)?;
        let new = edit.apply_to(file, old.as_deref())?;
        if old.as_ref() == Some(&new) {
            return Ok(Vec::new());
        }
        let current = state_of(old.as_deref().map(str::as_bytes));
        let before = runner.ensure_as_shown(fix, &Place::File(file.clone()), current)?;
        Ok(vec![Staged::file(file, before, new.into_bytes(), PUBLIC_MODE)])
    }
}
