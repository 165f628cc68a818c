//! Secrets that are known by the name they are assigned to.

use super::{MASK, vocabulary::ERROR_WORDS};

/// A variable holds a secret if a word in its name ends in one of these.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "tokens",
    "credential",
    "credentials",
    "accesskey",
    "accountkey",
    "activationkey",
    "apikey",
    "privatekey",
    "secretkey",
    "cookie",
    "dockercfg",
    "dockerconfigjson",
];
/// These count only as a name's last word.
const SECRET_LAST_WORDS: &[&str] = &["pass", "pw", "pwd", "auth", "authorization", "vault"];
/// After one of these words, "key" means a label key, a map key or a public key.
const HARMLESS_KEYS: &[&str] = &["label", "public", "pub", "topology", "taint", "host", "gpg"];
/// A name that ends in one of these only says where or what a secret is.
const HARMLESS_LAST_WORDS: &[&str] = &[
    "file", "files", "filename", "keyfile", "path", "dir", "name", "names", "ref", "url", "config",
    "seconds", "ttl", "type", "kind", "provider", "replace",
];

/// Whether a variable or key of this name holds a secret, rather than naming or locating one.
pub fn is_secret_name(name: &str) -> bool {
    let spaced = space_words(name);
    let words: Vec<&str> = spaced.split_whitespace().collect();
    match words[..] {
        [] | [.., "image", "pull", "secret" | "secrets"] => false,
        [.., last] if HARMLESS_LAST_WORDS.contains(&last) => false,
        [.., last] if SECRET_LAST_WORDS.contains(&last) => true,
        [.., kind, "key"] | [.., kind, "key", "data"] if !HARMLESS_KEYS.contains(&kind) => true,
        _ => words.iter().any(|word| SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))),
    }
}

/// Turns `snake_case`, `kebab-case` and `camelCase` into lower-case words.
fn space_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        if c.is_ascii_alphabetic() {
            spaced.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    spaced
}

pub fn is_trivial(text: &str) -> bool {
    ["", "true", "false", "yes", "no", "null", "none"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word))
}

/// Hides the value after each secret name and one of `separators`.
pub fn hide(text: &str, separators: &[char]) -> String {
    let mut masked = String::with_capacity(text.len());
    // The indentation of a YAML key whose secret is on the lines below it.
    let mut block = None;
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if block.is_some_and(|key| indent > key) && !content.is_empty() {
            masked.extend([&line[..indent], MASK, &line[indent + content.len()..]]);
            continue;
        }
        block = opens_block(content).then_some(indent);
        masked += &if block.is_some() { line.to_owned() } else { hide_in_line(line, separators) };
    }
    masked
}

fn opens_block(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, value)| {
        matches!(value.trim_end_matches(['-', '+']), "|" | ">") && is_secret_name(key)
    })
}

fn hide_in_line(line: &str, separators: &[char]) -> String {
    let mut masked = String::with_capacity(line.len());
    let mut done = 0;
    let end = line.trim_end().len();
    let margin = line.len() - line.trim_start_matches(|c| " \t#;+-\u{feff}".contains(c)).len();
    for (at, separator) in line.match_indices(separators) {
        let Some(before) = line.get(done..at) else {
            continue;
        };
        let key = before.trim_end().trim_end_matches(['\'', '"', '\\']);
        let lead = key.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if !is_secret_name(&key[lead.len()..]) {
            continue;
        }
        let rest = line[at + 1..end].trim_start();
        // The API server and the installer quote the value that they refuse.
        let rest = rest.strip_prefix("Invalid value: ").unwrap_or(rest);
        let is_first = done == 0 && lead.len() <= margin;
        if is_hidden(rest) || separator == ":" && !is_first && starts_an_error(rest) {
            continue;
        }
        let terminators: &[&str] = match separator {
            _ if is_first => &[],
            "=" => &[" ", "\t"],
            _ => &[", ", ",\"", ",'", ",\\", "}"],
        };
        let (skipped, secret) = leading_value(rest, terminators);
        if !is_trivial(secret) {
            let start = end - rest.len() + skipped;
            masked.extend([&line[done..start], MASK]);
            done = start + secret.len();
        }
    }
    masked + &line[done..]
}

/// Text is masked more than once, and what follows a mask must survive that.
fn is_hidden(value: &str) -> bool {
    let after = value.strip_prefix(MASK);
    after.is_some_and(|it| it.is_empty() || it.starts_with([' ', '"', '\'', '\\', ':']))
}

/// In `cannot get token: connection refused`, the colon joins a chain of errors.
fn starts_an_error(value: &str) -> bool {
    let length = value.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let (word, after) = value.split_at(length);
    (after.is_empty() || after.starts_with([' ', '"']) || after.starts_with(": "))
        && ERROR_WORDS.has(&word.to_ascii_lowercase())
}

/// The value that `text` starts with, and the length of its opening quote.
fn leading_value<'a>(text: &'a str, terminators: &[&str]) -> (usize, &'a str) {
    let unescaped = text.trim_start_matches('\\');
    if unescaped.starts_with(['\'', '"']) {
        let (quote, body) = text.split_at(text.len() - unescaped.len() + 1);
        let is_end = |&at: &usize| {
            let after = &body[at + quote.len()..];
            let is_last = after.chars().next().is_none_or(|c| " \t,}])".contains(c));
            !body[..at].ends_with('\\') && (is_last || after.starts_with(": "))
        };
        let end = body.match_indices(quote).map(|(at, _)| at).find(is_end);
        return (quote.len(), &body[..end.unwrap_or(body.len())]);
    }
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let end = text.char_indices().find(|&(at, c)| {
        match (c, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', _) => is_escaped = true,
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('\'' | '"', _) => quote = Some(c),
            ('[' | '{' | '(', _) => depth += 1,
            (']' | '}' | ')', _) if depth > 0 => depth -= 1,
            _ => return depth == 0 && terminators.iter().any(|it| text[at..].starts_with(it)),
        }
        false
    });
    (0, &text[..end.map_or(text.len(), |(at, _)| at)])
}
