//! Takes one change out of a text that someone else has edited since.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// `current` without the change that turned `old` into `new`. `None` if what that change wrote is no
/// longer there. Lines are tried first, and then words, for a line that both have changed.
///
/// Text alone cannot show that a result is right, so `accepts` has the last word.
pub fn revert(
    old: &str,
    new: &str,
    current: &str,
    accepts: impl Fn(&str) -> bool,
) -> Option<String> {
    let splitters: [fn(&str) -> Vec<&str>; 2] = [lines, words];
    let mut results = splitters
        .iter()
        .filter_map(|split| revert_pieces(&split(old), &split(new), split(current)));
    results.find(|result| accepts(result))
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Each separator is a piece by itself.
fn words(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_ascii_whitespace() || ",'\"".contains(c);
    let pieces = text.split_inclusive(is_separator).flat_map(|piece| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
        [word, separator]
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

fn revert_pieces<'a>(old: &[&'a str], new: &[&str], mut current: Vec<&'a str>) -> Option<String> {
    let mut position_now = vec![None; new.len()];
    for kept in diff(new, &current).iter().filter(|op| op.tag() == DiffTag::Equal) {
        kept.old_range()
            .zip(kept.new_range())
            .for_each(|(then, now)| position_now[then] = Some(now));
    }
    let now = |position: usize| *position_now.get(position)?;
    for change in diff(old, new).iter().rev().filter(|op| op.tag() != DiffTag::Equal) {
        let written = change.new_range();
        let start = match written.start.checked_sub(1) {
            _ if !written.is_empty() => now(written.start)?,
            Some(before) => now(before).map(|it| it + 1).or_else(|| now(written.start))?,
            None => 0,
        };
        let is_intact = written.clone().zip(start..).all(|(then, place)| now(then) == Some(place));
        if !is_intact || start + written.len() > current.len() {
            return None;
        }
        current.splice(start..start + written.len(), old[change.old_range()].iter().copied());
    }
    Some(current.concat())
}

fn diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}
