//! Quoting for the commands that ocp-fix suggests to a person.

use itertools::Itertools;

/// One shell word. A NUL, which no word can hold, is dropped.
pub fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', ""))
        .map(String::from)
        .unwrap_or_default()
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).join(" ")
}
