//! Finds runbooks by a symptom: a few words, or a whole error line.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::{Catalog, Remediation};
use crate::diagnose::Signature;

const MAX_RESULTS: usize = 8;
/// A result is dropped if it scores less than this share of the best.
const LEAST_SHARE: f64 = 0.5;
/// This many words in common are a match, however many names and times a pasted line adds.
const ENOUGH_WORDS: usize = 4;
/// A signature that matches outweighs several rare words.
const SIGNATURE_SCORE: f64 = 40.0;
const FILLER: [&str; 30] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "do", "does", "for", "from", "has",
    "have", "how", "in", "is", "it", "my", "of", "on", "or", "that", "the", "this", "to", "was",
    "why", "with",
];

impl Catalog {
    /// The best match first.
    pub fn search(&self, query: &str) -> Vec<&Remediation> {
        let query = query.split_whitespace().join(" ");
        let wanted = terms(&query);
        let pages = self.entries().iter().map(|it| Page::of(&it.remediation)).collect_vec();
        let rarity = |term: &String| {
            let having = pages.iter().filter(|page| page.weights.contains_key(term)).count();
            (1.0 + pages.len() as f64 / having.max(1) as f64).ln()
        };
        let wanted = wanted.iter().map(|term| (term, rarity(term))).collect_vec();
        let scored = pages.iter().filter_map(|it| Some((it.score(&query, &wanted)?, it.runbook)));
        let ranked = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let least = ranked.first().map_or(0.0, |(best, _)| best * LEAST_SHARE);
        let good = ranked.into_iter().take_while(|(score, _)| *score >= least);
        good.map(|(_, runbook)| runbook).take(MAX_RESULTS).collect()
    }
}

/// The searched parts of one runbook.
struct Page<'a> {
    runbook: &'a Remediation,
    /// In lower case.
    text: String,
    /// Each term, with the weight of the best place that has it.
    weights: HashMap<String, f64>,
}

impl<'a> Page<'a> {
    fn of(runbook: &'a Remediation) -> Self {
        let signatures = runbook.signatures.iter();
        let messages = signatures.flat_map(|it| [&it.contains, &it.task, &it.summary]).flatten();
        // The lightest first, so that a heavier place replaces it.
        let places = (runbook.section("Symptom").into_iter().map(|text| (text, 1.0)))
            .chain(messages.map(|text| (text.as_str(), 1.2)))
            .chain([(runbook.title.as_str(), 2.0), (runbook.id.as_str(), 2.5)])
            .collect_vec();
        let weights = places
            .iter()
            .flat_map(|&(text, weight)| terms(text).into_iter().map(move |term| (term, weight)));
        let text = places.iter().map(|(text, _)| text.to_lowercase()).join("\n");
        Self { runbook, text, weights: weights.collect() }
    }

    /// `None` if it has too little in common with the query.
    fn score(&self, query: &str, wanted: &[(&String, f64)]) -> Option<f64> {
        let shared =
            wanted.iter().filter_map(|(term, rarity)| Some(self.weights.get(*term)? * rarity));
        let (count, score) = (shared.clone().count(), shared.sum::<f64>());
        if self.runbook.signatures.iter().any(|signature| is_quoted(signature, query)) {
            return Some(score + SIGNATURE_SCORE);
        }
        // A mistyped id shares words with many runbooks, and must still be an error.
        let is_like_an_id = query.contains('-') && !query.contains(' ');
        let is_match = if is_like_an_id {
            self.text.contains(&query.to_lowercase())
        } else {
            count * 2 > wanted.len() || count >= ENOUGH_WORDS
        };
        (is_match && count > 0).then_some(score)
    }
}

/// One line seldom has both the message and its task, so the message is enough.
fn is_quoted(signature: &Signature, query: &str) -> bool {
    let literal = signature.contains.as_ref().or(signature.task.as_ref());
    literal.is_some_and(|it| query.to_lowercase().contains(&it.to_lowercase()))
        && signature.pattern.as_ref().is_none_or(|it| it.regex().is_match(query))
        && !signature.unless.as_ref().is_some_and(|it| it.regex().is_match(query))
}

/// `NotReady` counts as itself, and also as `not` and `ready`.
fn terms(text: &str) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()) {
        let parts = word.as_bytes().chunk_by(|a, b| !a.is_ascii_lowercase() || *b > b'Z');
        let parts = parts.filter_map(|part| str::from_utf8(part).ok());
        let words = parts.chain([word]).map(str::to_lowercase);
        terms.extend(words.filter(|word| is_telling(word)).map(|word| stem(&word).to_owned()));
    }
    terms
}

/// Short numbers are parts of times and addresses. Longer ones may be ports.
fn is_telling(word: &str) -> bool {
    let least = if word.bytes().all(|byte| byte.is_ascii_digit()) { 4 } else { 2 };
    word.len() >= least && !FILLER.contains(&word)
}

fn stem(word: &str) -> &str {
    if word.starts_with("certificate") {
        return "cert";
    }
    let endings = ["ing", "ed", "es", "s", "e", "y"].into_iter();
    let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use crate::checks::testing::CATALOG;

    fn found(query: &str) -> Vec<&'static str> {
        CATALOG.search(query).into_iter().map(|it| it.id.as_str()).collect()
    }

    #[test]
    fn a_few_words_or_a_pasted_line_find_the_runbook() {
        for (query, id) in [
            ("node NotReady", "node-not-ready"),
            ("pending CSRs", "node-csr-pending"),
            ("certificates expired", "cluster-certs-expired"),
            ("uppercase-node", "uppercase-node-cn"),
            (
                "fatal: [10.0.2.15]: FAILED! => {\"msg\": \"last_checked_host: 10.0.2.15;Found \
                 removed variables: openshift_node_kubelet_args is replaced by edits\"}",
                "removed-inventory-variable",
            ),
        ] {
            let found = found(query);
            assert!(found.iter().take(2).any(|it| *it == id), "{query}: {found:?}");
        }
    }

    #[test]
    fn other_words_and_mistyped_ids_find_nothing() {
        for query in ["", "the", "é", "banana bread node", "uppercase-node-nc", "node-not-raedy"] {
            assert_eq!(found(query), [""; 0], "{query}");
        }
    }
}
