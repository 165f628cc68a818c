//! Replaces the names, domains and addresses in a snapshot, word by word.
//!
//! A word keeps its length and its letter case, and is replaced in the same way everywhere. So names
//! that were equal, or differed only in case, or were too long, still are.

mod addresses;
mod mapping;
mod names;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;

use serde_json::Value;

pub use self::mapping::Mapping;
use self::{names::Names, tokens::Token};
use crate::model::Facts;

/// What the user has said about single words, in lower case.
#[derive(Default)]
pub struct Wishes {
    pub keep: BTreeSet<String>,
    pub hide: BTreeSet<String>,
    /// The text of the team's own checks. Its words stay, like those of the built-in checks.
    pub rules: String,
}

pub struct Anonymiser<'a> {
    mapping: &'a mut Mapping,
    names: Names,
    wishes: &'a Wishes,
}

impl<'a> Anonymiser<'a> {
    /// `snapshot` is that of the facts.
    pub fn new(
        facts: &Facts,
        snapshot: &Value,
        wishes: &'a Wishes,
        mapping: &'a mut Mapping,
    ) -> Self {
        Self { names: Names::find(facts, snapshot, wishes), mapping, wishes }
    }

    /// The words of host names that are not replaced.
    pub fn words_left_in_hosts(&self) -> &BTreeSet<String> {
        &self.names.left_in_hosts
    }

    pub fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(entries) => (entries.iter())
                .map(|(key, value)| match key.as_str() {
                    // It may have four numbers, like an address.
                    "ansible_version" => (key.clone(), value.clone()),
                    _ => (self.text(key), self.value(value)),
                })
                .collect(),
            other => other.clone(),
        }
    }

    pub fn text(&mut self, text: &str) -> String {
        let Self { mapping, names, wishes } = self;
        tokens::replace(text, |token, written| match token {
            _ if wishes.keep.contains(&written.to_lowercase()) => None,
            Token::Word { word, next_label } => names
                .must_hide(word, next_label)
                .then(|| mapping.word(word, |it| names.is_taken(it))),
            Token::Address(address, prefix) => Some(mapping.address(address, prefix)),
            Token::Uuid(uuid) => Some(mapping.uuid(uuid)),
        })
    }
}
