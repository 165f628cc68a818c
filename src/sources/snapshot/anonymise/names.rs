//! Decides which words of a snapshot are a customer's own.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use serde_json::Value;

use super::Wishes;
use crate::{
    formats::pattern,
    model::{ClusterOperator, Facts, Host},
};

/// Every word of the checks and their runbooks. `build.rs` writes it.
const VOCABULARY: &str = include_str!(concat!(env!("OUT_DIR"), "/vocabulary.txt"));
/// Fewer letters identify nobody, and have too few replacements.
const SHORTEST_WORD: usize = 3;
/// Domains and words that are the same for everyone.
const COMMON: &str = include_str!("common.txt");

#[derive(Default)]
pub struct Names {
    hidden: HashSet<String>,
    /// As `example.com`. Its first word is replaced there even if the checks know that word.
    domains: HashSet<String>,
    /// No replacement may be one of these.
    taken: HashSet<String>,
    pub left_in_hosts: BTreeSet<String>,
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.chars().count() >= SHORTEST_WORD)
}

fn texts_in<'a>(value: &'a Value, texts: &mut HashSet<&'a str>) {
    match value {
        Value::String(text) => drop(texts.insert(text)),
        Value::Array(items) => items.iter().for_each(|item| texts_in(item, texts)),
        Value::Object(entries) => {
            texts.extend(entries.keys().map(String::as_str));
            entries.values().for_each(|value| texts_in(value, texts));
        }
        _ => {}
    }
}

/// A text with no space is a name as a whole. In a sentence, a name is in quotes, or has a digit or
/// a sign in it, or follows a word such as `namespace`.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let names = pattern!(
        r#"^\S+$|"[^"\s]+"|'[^'\s]+'|\[[^\]\s]+\]|\S*\w[-./:=@_0-9]\S*\w\S*|\b(?:host|namespace|node|pod|project|user) \S+|\b(?:CN|OU?|L|ST)=[^,]+"#
    );
    names.find_iter(text).map(|name| name.as_str())
}

/// Its owner's word and the label after it: `example.com`, or `example.co` of `example.co.uk`.
fn domain_of(name: &str) -> Option<String> {
    let domain = pattern!(
        r"(?i)([a-z]{3,}\.(?:ac|com?|edu|gov?|net?|org?))\.[a-z]{2}$|([a-z]{3,}\.[a-z]+)$"
    );
    let found = domain.captures(name.trim_end_matches('.'))?;
    Some(found.get(1).or(found.get(2))?.as_str().to_lowercase())
}

impl Names {
    pub fn find(facts: &Facts, snapshot: &Value, wishes: &Wishes) -> Self {
        let operators = facts
            .cx()
            .seen::<ClusterOperator>()
            .flat_map(|it| it.namespaces.iter().chain([&it.name]));
        let known = operators
            .map(String::as_str)
            .chain([&*wishes.rules])
            .chain([COMMON])
            .flat_map(words_of);
        let known: HashSet<_> = known.chain(VOCABULARY.lines()).map(str::to_lowercase).collect();
        let mut texts = HashSet::new();
        texts_in(snapshot, &mut texts);
        let listed = facts
            .inventory
            .known()
            .into_iter()
            .flat_map(|it| it.hosts())
            .map(|host| host.name.as_str());
        let hosts = facts.hosts().iter().flat_map(Host::names).chain(listed).collect_vec();

        // A condition's reason, an alert's name and a kind are written in camel case.
        let is_term = |word: &str| pattern!("^[A-Za-z]+[a-z][A-Z][A-Za-z]*$").is_match(word);
        let candidates = texts
            .iter()
            .flat_map(|text| names_in(text))
            .flat_map(words_of)
            .filter(|it| !is_term(it));
        let candidates =
            candidates.chain(hosts.iter().flat_map(|name| words_of(name))).map(str::to_lowercase);
        let hidden: HashSet<_> =
            candidates.filter(|word| !known.contains(word)).chain(wishes.hide.clone()).collect();

        let dotted = pattern!(
            r"(?i)(?:://|\*\.|@)[\w.-]+|[\w-]+\.[\w.-]+\.(?:com|corp|edu|gov|internal|lan|local|net|org|co\.[a-z]{2})\b"
        );
        let dotted = texts.iter().flat_map(|text| dotted.find_iter(text)).map(|it| it.as_str());
        let dotted = dotted.filter(|name| {
            !name.split_once('.').is_some_and(|(_, group)| wishes.rules.contains(group))
        });
        let domains = dotted.chain(hosts.iter().copied()).filter_map(domain_of);
        let domains = domains
            .filter(|it| !COMMON.split_whitespace().contains(it.as_str()) && !it.ends_with(".svc"))
            .collect();

        let first_labels = hosts.iter().filter_map(|name| name.split('.').next());
        let left_in_hosts = first_labels
            .flat_map(words_of)
            .map(str::to_lowercase)
            .filter(|it| !hidden.contains(it));
        let taken = texts
            .iter()
            .flat_map(|text| words_of(text))
            .map(str::to_lowercase)
            .chain(known)
            .collect();
        Self { left_in_hosts: left_in_hosts.collect(), hidden, domains, taken }
    }

    pub fn must_hide(&self, word: &str, next_label: Option<&str>) -> bool {
        self.hidden.contains(word)
            || next_label.is_some_and(|tld| self.domains.contains(&format!("{word}.{tld}")))
    }

    pub fn is_taken(&self, word: &str) -> bool {
        self.taken.contains(word)
    }
}
