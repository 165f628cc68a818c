//! What an edit changes, with secrets masked.

use std::fmt;

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::formats::mask;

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
        let changes = capture_diff_slices(Algorithm::Myers, &old, &new).into_iter();
        let hunks = changes.filter(|it| it.tag() != DiffTag::Equal).map(|change| Hunk {
            line: line_number(change.old_range().start),
            removed: masked(&old[change.old_range()]),
            added: masked(&new[change.new_range()]),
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

    #[test]
    fn a_line_that_moves_in_a_long_file_is_the_only_change() {
        let others: String = (0..2000).map(|number| format!("node{number}\n")).collect();
        let diff =
            Diff::between(&format!("etcd\n{others}"), &format!("{others}etcd\n"), |at| at + 1);
        assert_eq!(diff.to_string(), "@@ line 1 @@\n-etcd\n@@ line 2002 @@\n+etcd\n");
    }
}
