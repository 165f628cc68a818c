//! Commands that print a file's new text. They copy from `$file` whatever may not be shown.

use itertools::Itertools;
use sha2::{Digest, Sha256};
use similar::{DiffTag, TextDiff};

use crate::{
    formats::{mask, shell::quote},
    model::Excerpt,
};

pub const REFUSAL: &str = r#"stop "$file is not as shown; generate the runbook again""#;

/// `None` if the commands would have to print a secret.
pub fn of_whole(old: &str, new: &str) -> Option<String> {
    let old = old.split_inclusive('\n').collect_vec();
    let new = new.split_inclusive('\n').collect_vec();
    let mut commands = Vec::new();
    for change in TextDiff::from_slices(&old, &new).ops() {
        let replaced = change.old_range();
        if change.tag() == DiffTag::Equal {
            commands.push(copy(replaced.start + 1, replaced.end));
            continue;
        }
        for line in &new[change.new_range()] {
            let moved = || old.iter().position(|it| it == line).map(|at| copy(at + 1, at + 1));
            let amended = || replaced.clone().find_map(|at| amend(at + 1, old[at], line));
            commands.push(print(line).or_else(moved).or_else(amended)?);
        }
    }
    Some(group(commands))
}

/// The lines that must be in the file, and the commands.
///
/// An excerpt hides what lies between its lines, so only swapping line for line is safe.
pub fn of_excerpt(old: &Excerpt, new: &str) -> Option<(Excerpt, String)> {
    if old.0.len() != new.lines().count() || !old.0.iter().map(|(line, _)| line).all_unique() {
        return None;
    }
    let swaps = old.0.iter().zip(new.lines());
    let swaps = swaps.filter(|((_, old), new)| old != new).sorted();
    let (mut expected, mut commands, mut next) = (Vec::new(), Vec::new(), 1);
    for ((number, old), new) in swaps {
        if !may_be_shown(old) {
            return None;
        }
        expected.push((*number, old.clone()));
        commands.extend((next < *number).then(|| copy(next, number - 1)));
        commands.push(print(&format!("{new}\n"))?);
        next = number.checked_add(1)?;
    }
    commands.push(format!(r#"sed -n '{next},$p' "$file""#));
    Some((Excerpt(expected), group(commands)))
}

fn may_be_shown(line: &str) -> bool {
    let line = line.trim_end();
    mask::line(line) == line && !line.contains(mask::MASK)
}

fn group(commands: Vec<String>) -> String {
    if commands.is_empty() {
        return "true".to_owned();
    }
    format!("{{\n  {}\n}}", commands.join("\n  "))
}

fn copy(first: usize, last: usize) -> String {
    format!(r#"sed -n {first},{last}p "$file""#)
}

fn print(line: &str) -> Option<String> {
    may_be_shown(line).then(|| match line.strip_suffix('\n') {
        Some(text) => format!(r"printf '%s\n' {}", quote(text)),
        None => format!("printf %s {}", quote(line)),
    })
}

/// Keeps both ends of a line by their length in bytes, and spells out only what is new between.
fn amend(number: usize, old: &str, new: &str) -> Option<String> {
    let start = shared_length(old.chars(), new.chars());
    let end = shared_length(old[start..].chars().rev(), new[start..].chars().rev());
    let middle = &new[start..new.len() - end];
    let keep =
        |tool, bytes| (bytes > 0).then(|| format!("{} | {tool} -c {bytes}", copy(number, number)));
    let parts =
        [keep("head", start), Some(format!("printf %s {}", quote(middle))), keep("tail", end)];
    let is_harmless = mask::line(new).contains(middle.trim());
    is_harmless.then(|| parts.into_iter().flatten().join("; "))
}

fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let shared = one.zip(other).take_while(|(a, b)| a == b);
    shared.map(|(c, _)| c.len_utf8()).sum()
}

/// Stops unless `$file` has exactly this text.
pub fn expect_text(text: &str) -> String {
    let digest = hex::encode(Sha256::digest(text));
    format!("[[ $(sha256sum <\"$file\") == {digest}* ]] ||\n  {REFUSAL}")
}
