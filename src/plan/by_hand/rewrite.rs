//! An edit as the arguments of a shell function. It copies from the file whatever may not be shown.

use itertools::Itertools;
use sha2::{Digest, Sha256};
use similar::{DiffTag, TextDiff};

use super::Function;
use crate::{formats::mask, model::Excerpt};

/// `rewrite FILE PIECE...` prints the new text.
pub const REWRITE: Function = Function::new(
    r#"
# M,N keeps these lines, + adds a line, = adds text, head and tail keep bytes of a line. The rest check the file.
rewrite() {
  local piece a b why="$1 is not as shown; generate the runbook again"
  for piece in "${@:2}"; do a=${piece#*:} b=${piece#*:*:}; case $piece in
    +*) printf '%s\n' "${piece:1}" ;;
    =*) printf %s "${piece:1}" ;;
    sha256:*) [[ $(sha256sum <"$1") == "$a"* ]] || stop "$why" ;;
    absent) [[ ! -e $1 ]] || stop "$why" ;;
    line:*) [[ $(sed -n "${a%%:*}p" "$1") == "$b" ]] || stop "$why" ;;
    head:* | tail:*) sed -n "${a%%:*}p" "$1" | "${piece%%:*}" -c "$b" ;;
    *) sed -n "${piece}p" "$1" ;;
  esac; done
}
"#,
);

/// `old` is `None` for a file that must not exist. The result is `None` if it would show a secret.
pub fn of_whole(old: Option<&str>, new: &str) -> Option<Vec<String>> {
    let digest = |text| format!("sha256:{}", hex::encode(&Sha256::digest(text)[..8]));
    let mut pieces = vec![old.map_or("absent".to_owned(), digest)];
    let old = old.unwrap_or_default().split_inclusive('\n').collect_vec();
    let new = new.split_inclusive('\n').collect_vec();
    for change in TextDiff::from_slices(&old, &new).ops() {
        let replaced = change.old_range();
        if change.tag() == DiffTag::Equal {
            pieces.push(copy(replaced.start + 1, replaced.end));
            continue;
        }
        for line in &new[change.new_range()] {
            let moved =
                || old.iter().position(|it| it == line).map(|at| vec![copy(at + 1, at + 1)]);
            let amended = || replaced.clone().find_map(|at| amend(at + 1, old[at], line));
            pieces.extend(print(line).map(|it| vec![it]).or_else(moved).or_else(amended)?);
        }
    }
    Some(pieces)
}

/// An excerpt hides what lies between its lines, so only swapping line for line is safe.
pub fn of_excerpt(old: &Excerpt, new: &str) -> Option<Vec<String>> {
    if old.0.len() != new.lines().count() || !old.0.iter().map(|(line, _)| line).all_unique() {
        return None;
    }
    let swaps = old.0.iter().zip(new.lines());
    let swaps = swaps.filter(|((_, old), new)| old != new).sorted();
    let (mut pieces, mut next) = (Vec::new(), 1);
    for ((number, old), new) in swaps {
        if !may_be_shown(old) {
            return None;
        }
        pieces.extend((next < *number).then(|| copy(next, number - 1)));
        pieces.extend([format!("line:{number}:{old}"), print(&format!("{new}\n"))?]);
        next = number.checked_add(1)?;
    }
    pieces.push(format!("{next},$"));
    Some(pieces)
}

fn may_be_shown(line: &str) -> bool {
    let line = line.trim_end();
    mask::line(line) == line && !line.contains(mask::MASK)
}

fn copy(first: usize, last: usize) -> String {
    format!("{first},{last}")
}

fn print(line: &str) -> Option<String> {
    may_be_shown(line)
        .then(|| line.strip_suffix('\n').map_or(format!("={line}"), |it| format!("+{it}")))
}

/// Keeps both ends of a line by their length in bytes, and spells out only what is new between.
fn amend(number: usize, old: &str, new: &str) -> Option<Vec<String>> {
    let start = shared_length(old.chars(), new.chars());
    let end = shared_length(old[start..].chars().rev(), new[start..].chars().rev());
    let middle = &new[start..new.len() - end];
    let keep = |tool, bytes| (bytes > 0).then(|| format!("{tool}:{number}:{bytes}"));
    let pieces = [keep("head", start), Some(format!("={middle}")), keep("tail", end)];
    mask::line(new).contains(middle.trim()).then(|| pieces.into_iter().flatten().collect())
}

fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    let shared = one.zip(other).take_while(|(a, b)| a == b);
    shared.map(|(c, _)| c.len_utf8()).sum()
}
