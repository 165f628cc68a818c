//! The arguments of an Ansible module, as `-vvv` prints them. Any of them can hold a secret.

use std::{borrow::Cow, ops::Range};

use super::{
    arguments::is_plain_value,
    names::is_trivial,
    replace,
    vocabulary::HARMLESS_ARGUMENTS,
    words::{Quote, backslashes, skip_blanks},
};

pub fn hide(text: &str) -> Cow<'_, str> {
    let (mut hidden, mut done) = (Vec::new(), 0);
    let mut keys: Vec<_> =
        ["invocation", "module_args"].iter().flat_map(|key| text.match_indices(key)).collect();
    keys.sort_unstable();
    for (at, key) in keys {
        let rest = text[at + key.len()..].trim_start_matches(['\\', '"', '\'']).strip_prefix(':');
        let Some(rest) = rest.filter(|_| at >= done) else { continue };
        let start = skip_blanks(text.as_bytes(), text.len() - rest.len());
        if text[start..].starts_with('{') {
            done = in_braces(text, start, &mut hidden);
        } else if rest.starts_with(['\n', '\r']) {
            let indent = text[..at].len() - text[..at].trim_end_matches(' ').len();
            done = in_yaml(text, text.len() - rest.len(), indent, &mut hidden);
        }
    }
    replace(text, hidden)
}

fn is_harmless(key: &str, value: &str) -> bool {
    is_trivial(value) || HARMLESS_ARGUMENTS.has(key) && is_plain_value(value)
}

/// JSON or Python. Returns the position after the closing brace.
fn in_braces(text: &str, mut at: usize, hidden: &mut Vec<Range<usize>>) -> usize {
    let (bytes, mut depth, mut key) = (text.as_bytes(), 0_usize, "");
    while at < bytes.len() {
        if let Some(quote) = Quote::at(bytes, at) {
            let end = quote.end(bytes, at + quote.length());
            let span = at + quote.length()..end.start;
            if bytes.get(end.end) == Some(&b':') {
                key = &text[span];
            } else if !is_harmless(key, &text[span.clone()]) {
                hidden.push(span);
            }
            at = end.end;
            continue;
        }
        match bytes[at] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return at + 1,
            b'}' => depth -= 1,
            _ => {}
        }
        at += backslashes(bytes, at).max(1);
    }
    bytes.len()
}

/// The lines that are indented more than their key. Returns the position after them.
fn in_yaml(text: &str, mut at: usize, indent: usize, hidden: &mut Vec<Range<usize>>) -> usize {
    for line in text[at..].split_inclusive('\n') {
        let (content, margin) = (line.trim(), line.len() - line.trim_start().len());
        if margin <= indent && !content.is_empty() {
            break;
        }
        let is_key = |key: &str| key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let entry = content.split_once(':').filter(|(key, _)| is_key(key));
        let (key, value) = entry.map_or(("", content), |(key, value)| (key, value.trim_start()));
        if !is_harmless(key, value) {
            let end = at + margin + content.len();
            hidden.push(end - value.len()..end);
        }
        at += line.len();
    }
    at
}
