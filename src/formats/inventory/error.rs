//! Places in an inventory, and what can be wrong there.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::formats::yaml;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// An absolute path.
    pub file: Arc<str>,
    /// Counted from 1. All that a dynamic inventory prints is on line 1.
    pub line: usize,
}

impl Location {
    pub(super) fn new(file: &Arc<str>, line: usize) -> Self {
        let file = Arc::clone(file);
        Self { file, line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A line that Ansible rejects or misreads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{at}: {message}")]
pub struct SyntaxError {
    pub at: Location,
    pub message: String,
    /// The harmless parts of the line.
    pub text: String,
    /// The later lines of the file that Ansible would reject next, each with why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<(usize, String)>,
    /// Every syntax error in its file has only one possible correction.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_repairable: bool,
}

impl SyntaxError {
    pub(super) fn new(at: Location, message: String, line: &str) -> Self {
        let text = super::evidence::of(line, &message);
        Self { at, message, text, further: Vec::new(), is_repairable: false }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the inventory {} does not exist; check the path given to -i", .0.display())]
    Missing(PathBuf),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("cannot use {}: {reason}", .path.display())]
    Unreadable { path: PathBuf, reason: String },
}

impl LoadError {
    pub(super) fn unreadable(path: impl AsRef<Path>, reason: impl Into<String>) -> Self {
        let (path, reason) = (path.as_ref().to_owned(), reason.into());
        Self::Unreadable { path, reason }
    }

    pub(super) fn io(path: &Path, error: &std::io::Error) -> Self {
        Self::unreadable(path, format!("{error}; check that this user can read it"))
    }
}

/// A syntax error without a file name.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Flaw {
    pub line: usize,
    pub message: String,
}

impl Flaw {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { line, message }
    }

    pub fn locate(self, file: &Arc<str>, text: &str) -> SyntaxError {
        let line = text.lines().nth(self.line.saturating_sub(1));
        SyntaxError::new(Location::new(file, self.line), self.message, line.unwrap_or_default())
    }
}

impl From<yaml::Error> for Flaw {
    fn from(error: yaml::Error) -> Self {
        Self::new(error.line, error.message)
    }
}

/// The start of a line that a script printed, masked. It may be a stray piece of a key, or binary.
pub fn quote(line: &str) -> String {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    if line.contains('\0') || line.trim().len() >= 40 && line.trim().chars().all(is_base64) {
        return String::new();
    }
    crate::formats::mask::line(line).chars().take(1000).collect()
}
