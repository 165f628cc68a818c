//! Results, one file for each format.

pub mod json;
pub mod page;
pub mod text;

use crate::{
    apply::Summary,
    checks::{Assessment, Catalog},
    facts::Facts,
    program::Program,
};

pub struct ScanReport<'a> {
    pub catalog: &'a Catalog,
    pub facts: &'a Facts,
    pub assessment: &'a Assessment,
    pub commands: &'a Commands,
}

pub struct RunReport<'a> {
    pub summary: &'a Summary,
    /// The scan that `apply` began with. `resume` and `undo` have none.
    pub scan: Option<ScanReport<'a>>,
    pub commands: &'a Commands,
    /// The command that goes on if this one was left unfinished.
    pub continues_with: &'static str,
    pub is_dry_run: bool,
}

/// Suggests commands that work on the same cluster as this one.
#[derive(Default)]
pub struct Commands {
    /// The options that named the sources, ready for a shell.
    pub sources: Vec<String>,
    pub state_dir: Option<String>,
}

impl Commands {
    pub fn on_sources(&self, command: &str) -> String {
        format!("{Program} {command} {}", crate::shell::join(&self.sources))
            .trim_end()
            .to_owned()
    }

    pub fn on_run(&self, command: &str, run: &str) -> String {
        let state_dir = self.state_dir.iter().flat_map(|dir| ["--state-dir", dir]);
        format!(
            "{Program} {}",
            crate::shell::join([command, run].into_iter().chain(state_dir))
        )
    }
}

/// `1 finding`, `2 findings`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
