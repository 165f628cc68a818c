//! Quoting for the commands that ocp-fix suggests to a person.

use itertools::Itertools;

/// One shell word, on one line and safe to paste. A NUL, which no word can hold, is dropped.
pub fn quote(word: &str) -> String {
    let word = word.replace('\0', "");
    let is_legible = |c: char| c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    if word.chars().all(is_legible) {
        shlex::try_quote(&word).map(String::from).unwrap_or_default()
    } else {
        format!("$'{}'", word.as_bytes().escape_ascii())
    }
}

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).join(" ")
}
