//! A regular expression that is compiled when it is first used, since most never are.

use std::sync::OnceLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    pub fn compile(&self) -> Result<&Regex, regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.text)).as_ref().map_err(Clone::clone)
    }

    /// A team's patterns are compiled as their file is read, and the built-in ones in a test.
    pub fn regex(&self) -> &Regex {
        self.compile().expect("a pattern that was validated")
    }
}
