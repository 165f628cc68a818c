//! Where a text of a rule stands in its file. It is worked out only when an error is shown.

use std::{fmt, sync::Arc};

use crate::formats::yaml;

#[derive(Clone)]
pub struct Place {
    file: Arc<str>,
    /// YAML with the file's line numbers.
    document: Arc<str>,
    /// Keys, and positions in lists.
    path: Vec<String>,
    /// What comes before the place within that value, without blanks: YAML folds those.
    before: String,
}

impl Place {
    pub fn new(file: &str, document: &str) -> Self {
        Self { file: file.into(), document: document.into(), path: vec![], before: String::new() }
    }

    pub fn at(&self, key: impl ToString) -> Self {
        let mut place = self.clone();
        place.path.push(key.to_string());
        place
    }

    /// `text` starts at this place. Returns the place after that many of its characters.
    pub fn after(&self, text: &str, characters: usize) -> Self {
        let mut place = self.clone();
        place.before.extend(text.chars().take(characters).filter(|it| !it.is_whitespace()));
        place
    }

    fn offset(&self) -> Option<usize> {
        let root = yaml::parse(&self.document).ok()?;
        let mut node = &root;
        for key in &self.path {
            let item = || node.items().get(key.parse::<usize>().ok()?);
            node = node.at(&[key]).or_else(item).unwrap_or(node);
        }
        let mut rest = &self.document[node.start()..];
        if rest.starts_with(['|', '>']) {
            rest = rest.split_once('\n')?.1;
        } else if node.as_str().is_some() {
            rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
        }
        // The file has the same characters in the same order, with escapes between them.
        for character in self.before.chars() {
            rest = rest.split_once(character).map_or(rest, |(_, rest)| rest);
        }
        let blanks = if rest.trim().is_empty() { 0 } else { rest.len() - rest.trim_start().len() };
        Some(self.document.len() - rest.len() + blanks)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = &self.document[..self.offset().unwrap_or_default()];
        let column = before.chars().rev().take_while(|it| *it != '\n').count();
        write!(f, "{}:{}:{}", self.file, before.matches('\n').count() + 1, column + 1)
    }
}
