//! One message from a log, and the excerpt of it that may be shown.

use itertools::Itertools;
use serde::Deserialize;

use super::grade::Grade;
use crate::formats::mask;

/// In bytes, as are the next two.
const MAX_EXCERPT: usize = 500;
/// How much is kept before the matched literal, where a message is too long to show whole.
const CONTEXT_BEFORE: usize = 200;
const MAX_NAME: usize = 253;
const LAST_LINES: usize = 2;

pub struct Message<'a> {
    pub line: usize,
    pub task: Option<&'a str>,
    pub reporters: Vec<&'a str>,
    /// With its line breaks.
    pub text: &'a str,
    /// With one, the message is reported even if no signature matches it.
    pub grade: Option<Grade>,
    /// It is an object's own row or condition.
    pub is_about_its_reporter: bool,
}

/// The fields of a task's result that say what went wrong.
#[derive(Deserialize)]
struct TaskResult {
    msg: Option<serde_json::Value>,
    stderr: Option<String>,
    module_stdout: Option<String>,
    module_stderr: Option<String>,
    stdout: Option<String>,
}

impl Message<'_> {
    pub fn is_wrapped(&self) -> bool {
        self.text.trim().contains('\n')
    }

    /// The text on one line: as if it had been wrapped between words, then as if within them, then
    /// without the escapes of JSON.
    pub fn readings(&self) -> Vec<String> {
        let mut readings = vec![flatten(self.text)];
        if self.is_wrapped() {
            readings.push(flatten(&self.text.replace('\n', "")));
        }
        if self.text.contains('\\') {
            let spaced = ["\\n", "\\r", "\\t"]
                .iter()
                .fold(readings[0].clone(), |it, escape| it.replace(escape, " "));
            readings.push(flatten(&spaced.replace('\\', "")));
        }
        readings
    }

    /// What a failed task's result says went wrong, masked.
    pub fn error_text(&self, reading: &str) -> Option<String> {
        error_text(reading).filter(|_| self.grade == Some(Grade::Certain))
    }

    /// A masked excerpt of limited length that includes `literal`.
    pub fn excerpt(&self, reading: &str, literal: &str) -> String {
        let error_text = self.error_text(reading).filter(|it| it.contains(literal));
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
    let TaskResult { msg, stderr, module_stdout, module_stderr, stdout } = results.next()?.ok()?;
    let msg = msg.map(|msg| msg.as_str().map_or_else(|| msg.to_string(), str::to_owned));
    let sections = json[results.byte_offset()..].to_owned();
    // A command's output may be anything, so it is shown only if nothing else tells of the error.
    let is_vague = msg.as_ref().is_none_or(|it| it == "non-zero return code" || it.is_empty());
    let stdout = stdout.filter(|_| is_vague && stderr.as_ref().is_none_or(String::is_empty));
    let of_module = [module_stderr, module_stdout].map(|it| it.map(|it| last_lines(&it)));
    let parts = [msg, stderr, stdout.map(|it| last_lines(&it))]
        .into_iter()
        .chain(of_module)
        .chain([Some(sections)])
        .flatten();
    // Masked while it still has its lines, since a secret's value may run to the end of one.
    let mut parts = parts.map(|part| flatten(&mask::line(&part))).filter(|it| !it.is_empty());
    Some(parts.join(": ")).filter(|error_text| !error_text.is_empty())
}

/// The error is at the end of a traceback or of a command's output.
fn last_lines(text: &str) -> String {
    mask::line(text).lines().filter(|it| !it.trim().is_empty()).tail(LAST_LINES).join("\n")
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
