//! Hides secrets in text and values that are about to be shown or stored.
//!
//! Each function takes time linear in its input, and may be given text that is already masked.

mod arguments;
mod commands;
mod module_args;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

use std::{borrow::Cow, mem, ops::Range};

use serde_json::Value;

use self::names::is_trivial;
pub use self::{names::is_secret_name, shapes::hide as shapes};

pub const MASK: &str = "********";

/// Fields that hold a command which ocp-fix wrote for the user to run.
const OWN_COMMANDS: [&str; 3] = ["login", "command", "advice"];

/// Whether something in the text has been hidden, so that it must not be written anywhere.
pub fn is_masked(text: &str) -> bool {
    text.contains(MASK)
}

/// Text that others wrote, with its secrets replaced by `********`. It may have several lines.
///
/// Mask first and cut later: a cut can separate a secret from what gives it away.
pub fn line(text: &str) -> String {
    let text = shapes(text);
    let text = shapes::hide_random_keys(&text);
    let text = module_args::hide(&text);
    names::hide(&commands::hide(&text), &['=', ':'])
}

/// Text that ocp-fix wrote, and that may include text of others. A command in backticks is one
/// that ocp-fix suggests, and a colon is punctuation, so both stay.
pub fn own(text: &str) -> String {
    let text = shapes(text);
    let parts = text.split_inclusive('`').enumerate().map(|(index, part)| {
        let is_suggested = index % 2 == 1 && part.ends_with('`');
        if is_suggested { part.to_owned() } else { names::hide(&commands::hide(part), &['=']) }
    });
    parts.collect()
}

/// Applies [`own`] to each string and key of a document that ocp-fix wrote.
pub fn document(value: &mut Value) {
    match value {
        Value::String(text) => *text = own(text),
        Value::Array(items) => items.iter_mut().for_each(document),
        Value::Object(entries) => {
            for (key, value) in entries.iter_mut() {
                match value {
                    Value::String(text) if OWN_COMMANDS.contains(&key.as_str()) => {
                        *text = shapes(text).into_owned();
                    }
                    _ => document(value),
                }
            }
            *entries = mem::take(entries).into_iter().map(|(key, it)| (own(&key), it)).collect();
        }
        _ => {}
    }
}

/// The value of the variable `name` with its secrets replaced by `********`.
/// Lists and maps keep their shape; booleans, nulls and empty strings are not masked.
pub fn value(name: &str, value: &Value) -> Value {
    hide_value(value, is_secret_name(name))
}

fn hide_value(value: &Value, is_secret: bool) -> Value {
    match value {
        Value::String(text) if is_secret && !is_trivial(text) => MASK.into(),
        Value::Number(_) if is_secret => MASK.into(),
        Value::String(text) => line(text).into(),
        Value::Array(items) => items.iter().map(|item| hide_value(item, is_secret)).collect(),
        Value::Object(entries) => {
            // In environment variables and node group edits, a sibling key holds the name of
            // `value`.
            let label = entries.get("name").or_else(|| entries.get("key"));
            let is_labelled = label.and_then(Value::as_str).is_some_and(is_secret_name);
            let hide = |(key, value): (&String, _)| {
                let is_secret = is_secret || is_secret_name(key) || is_labelled && key == "value";
                (key.clone(), hide_value(value, is_secret))
            };
            entries.iter().map(hide).collect()
        }
        _ => value.clone(),
    }
}

/// The text with a mask in place of each range. The ranges are in order and do not overlap.
fn replace(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> Cow<'_, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        masked.extend([&text[done..range.start], MASK]);
        done = range.end;
    }
    if done == 0 { text.into() } else { (masked + &text[done..]).into() }
}
