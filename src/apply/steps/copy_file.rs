//! Copies a file on its host. The content passes through memory only.

use anyhow::{Context, Result, ensure};

use super::ChangeStep;
use crate::{
    apply::{
        places::{PRIVATE_MODE, Places, Staged},
        runner::Runner,
    },
    journal::Place,
    plan::CopyFile,
};

impl ChangeStep for CopyFile {
    fn places(&self) -> Vec<Place> {
        vec![Place::File(self.to.clone())]
    }

    fn guard(&self, places: Places) -> Result<()> {
        self.content_to_copy(places).map(drop)
    }

    fn stage(&self, runner: &Runner, fix: usize) -> Result<Vec<Staged>> {
        let Some(content) = self.content_to_copy(runner.places)? else {
            return Ok(Vec::new());
        };
        let before = runner.ensure_as_shown(fix, &Place::File(self.to.clone()), None)?;
        // The file may hold passwords.
        Ok(vec![Staged::file(&self.to, before, content, PRIVATE_MODE)])
    }
}

impl CopyFile {
    /// `None` if the copy is there already. Another file in its place is never overwritten.
    fn content_to_copy(&self, places: Places) -> Result<Option<Vec<u8>>> {
        let Self { from, to } = self;
        let content = places.read(from)?.with_context(|| format!("{from} does not exist"))?;
        let Some(present) = places.read(to)? else {
            return Ok(Some(content));
        };
        ensure!(
            present == content,
            "{to} exists and differs from {}; merge the two, or rename it",
            from.path
        );
        Ok(None)
    }
}
