//! What the paths were taken for, in a few lines however many files they hold.

use itertools::Itertools;

use super::digest::{SourceRow, grouped};
use crate::model::Input;

/// Of the files that were read, and of those that were not.
const MAX_ROWS: usize = 8;
const MAX_NAMES: usize = 3;

pub fn rows(inputs: &[Input]) -> Vec<SourceRow> {
    let mut rows = Vec::new();
    for (label, read) in [("Read", true), ("Not read", false)] {
        let inputs = inputs.iter().filter(|it| it.read == read).sorted_by_key(|it| !it.failed);
        let mut groups = grouped(inputs, |it| (&it.description, it.failed));
        rows.extend(groups.by_ref().take(MAX_ROWS).map(|((description, failed), group)| {
            let names = group.iter().take(MAX_NAMES).map(|it| &it.path).join(", ");
            let text = match group.len().saturating_sub(MAX_NAMES) {
                0 => format!("{names}: {description}"),
                more => format!("{names} and {more} more: {description}"),
            };
            SourceRow { label, text, failed }
        }));
        if let more @ 1.. = groups.map(|(_, group)| group.len()).sum::<usize>() {
            let text = format!("{more} more, which -o json names");
            rows.push(SourceRow { label, text, failed: false });
        }
    }
    rows
}

/// For a row that names every file of a kind.
pub fn shorten(text: &mut String) {
    const MAX_LENGTH: usize = 400;
    if text.len() > MAX_LENGTH {
        let end = text.floor_char_boundary(MAX_LENGTH);
        text.truncate(text[..end].rfind([',', ';']).unwrap_or(end));
        text.push_str(" and more");
    }
}
