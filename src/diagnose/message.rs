//! One message from a log, and the excerpt of it that may be shown.

use itertools::Itertools;
use serde::Deserialize;

use crate::formats::mask;

/// In bytes, as are the next two.
const MAX_EXCERPT: usize = 500;
/// How much is kept before the matched literal, where a message is too long to show whole.
const CONTEXT_BEFORE: usize = 200;
const MAX_NAME: usize = 253;

pub struct Message<'a> {
    pub line: usize,
    pub task: Option<&'a str>,
    pub reporters: Vec<&'a str>,
    /// With its line breaks.
    pub text: &'a str,
    /// A failure is reported even if no signature matches it.
    pub is_failure: bool,
}

/// The fields of a task's result that say what went wrong.
#[derive(Deserialize)]
struct TaskResult {
    msg: Option<serde_json::Value>,
    stderr: Option<String>,
}

impl Message<'_> {
    /// The text on one line, as if it had been wrapped between words, then as if within them.
    pub fn readings(&self) -> impl Iterator<Item = String> {
        let rejoined = std::iter::once(self.text)
            .filter(|text| text.trim().contains('\n'))
            .map(|text| flatten(&text.replace('\n', "")));
        std::iter::once(flatten(self.text)).chain(rejoined)
    }

    /// A masked excerpt of limited length that includes `literal`.
    pub fn excerpt(&self, reading: &str, literal: &str) -> String {
        let error_text = error_text(reading)
            .filter(|error_text| self.is_failure && error_text.contains(literal));
        // Masking comes first: a cut could separate a secret from its name.
        let text = mask::line(error_text.as_deref().unwrap_or(reading));
        let start = match text.find(literal) {
            Some(at) if text.len() > MAX_EXCERPT => at.saturating_sub(CONTEXT_BEFORE),
            _ => 0,
        };
        let text = clip(&text, start, MAX_EXCERPT);
        match (self.task, &self.reporters[..]) {
            (Some(task), [host]) => format!("TASK [{}] on {}: {text}", name(task), name(host)),
            (Some(task), _) => format!("TASK [{}]: {text}", name(task)),
            (None, _) => text,
        }
    }
}

/// A host's or task's name, masked and cut to a maximum length.
pub fn name(text: &str) -> String {
    clip(&mask::line(&flatten(text)), 0, MAX_NAME)
}

fn error_text(reading: &str) -> Option<String> {
    let json = &reading[reading.find("> {")? + 2..];
    let mut results = serde_json::Deserializer::from_str(json).into_iter();
    let TaskResult { msg, stderr } = results.next()?.ok()?;
    let msg = msg.map(|msg| msg.as_str().map_or_else(|| msg.to_string(), str::to_owned));
    let sections = json[results.byte_offset()..].to_owned();
    let parts = [msg, stderr, Some(sections)].into_iter().flatten();
    // Masked while it still has its lines, since a secret's value may run to the end of one.
    let mut parts = parts.map(|part| flatten(&mask::line(&part))).filter(|it| !it.is_empty());
    Some(parts.join(": ")).filter(|error_text| !error_text.is_empty())
}

fn flatten(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).join(" ")
}

fn clip(text: &str, start: usize, length: usize) -> String {
    let start = text.floor_char_boundary(start);
    let end = text.floor_char_boundary(start + length);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    [dots(start > 0), &text[start..end], dots(end < text.len())].concat()
}
