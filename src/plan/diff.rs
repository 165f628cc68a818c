//! What an edit changes, with secrets masked.

use std::fmt;

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::formats::mask;

/// The shortest diff costs the square of the changes. Past this, lines in the same place are compared.
const MANY_LINES: usize = 400;

/// There are no context lines: a config's neighbouring lines may hold a password.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Diff {
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hunk {
    /// The first line that is removed, or the one before which lines are added.
    pub line: usize,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Diff {
    /// `line_number` turns a zero-based line of `old` into a line of the file.
    pub fn between(old: &str, new: &str, line_number: impl Fn(usize) -> usize) -> Self {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let masked =
            |lines: &[&str]| lines.iter().flat_map(|it| it.lines()).map(mask::line).collect();
        let changes: Vec<_> = if old.len() == new.len() && old.len() > MANY_LINES {
            (0..old.len())
                .filter(|at| old[*at] != new[*at])
                .map(|at| (at..at + 1, at..at + 1))
                .collect()
        } else {
            let changes = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
            changes
                .filter(|it| it.tag() != DiffTag::Equal)
                .map(|it| (it.old_range(), it.new_range()))
                .collect()
        };
        let hunks = changes.into_iter().map(|(removed, added)| Hunk {
            line: line_number(removed.start),
            removed: masked(&old[removed]),
            added: masked(&new[added]),
        });
        Self { hunks: hunks.collect() }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hunks.iter().try_for_each(|hunk| {
            writeln!(f, "@@ line {} @@", hunk.line)?;
            hunk.removed.iter().try_for_each(|line| writeln!(f, "-{line}"))?;
            hunk.added.iter().try_for_each(|line| writeln!(f, "+{line}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_changed_lines_only_and_masks_them() {
        let diff = Diff::between(
            "bindPassword: s1\nhost password=s2\n",
            "bindPassword: s1\nhost password=s2 a=b\n",
            |index| index + 1,
        );
        let hunk = Hunk {
            line: 2,
            removed: vec!["host password=********".into()],
            added: vec!["host password=******** a=b".into()],
        };
        assert_eq!(diff.hunks, [hunk]);
    }
}
