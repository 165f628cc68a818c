//! A traceback of Python, as one message: its last frame and its error.

use super::{pattern, replace};
use crate::model::TextLine;

const MOST_LINES: usize = 200;

pub fn take(lines: &mut [TextLine]) -> bool {
    let (mut position, mut has_found) = (0, false);
    let is_start = |line: &TextLine| line.text.trim() == "Traceback (most recent call last):";
    let is_end = |line: &TextLine| {
        pattern!(r"(?-u)^\s*[\w.]*(Error|Exception|Exit|error|NotFound|Conflict)\b(:|$)")
            .is_match(&line.text)
    };
    while let Some(offset) = lines[position..].iter().position(is_start) {
        let start = position + offset;
        position = start + 1;
        let Some(length) = lines[start..].iter().take(MOST_LINES).position(is_end) else {
            continue;
        };
        let whole = &mut lines[start..=start + length];
        let frame = whole
            .iter()
            .rev()
            .find(|it| it.text.contains("File \""))
            .map_or("", |it| it.text.trim());
        let text = format!(
            "Traceback (most recent call last): ... {frame}: {}",
            whole[length].text.trim()
        );
        replace(whole, Some((None, text)));
        has_found = true;
    }
    has_found
}
