//! Copying a file on its host. The content passes through memory only.

use anyhow::{Context, Result, ensure};

use super::places::Places;
use crate::plan::FileRef;

/// What is copied may hold passwords.
pub const COPY_MODE: u32 = 0o600;

impl Places<'_> {
    /// `None` if the copy is there already. Another file in its place is never overwritten.
    pub fn content_to_copy(&self, from: &FileRef, to: &FileRef) -> Result<Option<Vec<u8>>> {
        let content = self.read(from)?.with_context(|| format!("{from} does not exist"))?;
        let Some(present) = self.read(to)? else {
            return Ok(Some(content));
        };
        ensure!(
            present == content,
            "{to} exists and differs from {}; merge the two, or move it aside",
            from.path
        );
        Ok(None)
    }
}
