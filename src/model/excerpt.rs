use serde::{Deserialize, Serialize};

/// The few lines of a file that may be shown, each with its line number in the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Excerpt(pub Vec<(usize, String)>);

impl Excerpt {
    pub fn text(&self) -> String {
        self.0.iter().flat_map(|(_, text)| [text, "\n"]).collect()
    }

    /// The file's line number for a zero-based line of [`Self::text`], or for its end.
    pub fn source_line(&self, index: usize) -> usize {
        let after_last = || self.0.last().map_or(1, |(line, _)| line + 1);
        self.0.get(index).map_or_else(after_last, |(line, _)| *line)
    }
}
