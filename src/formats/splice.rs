//! Changes to parts of a text.

use std::ops::Range;

/// A range of bytes and what replaces it.
pub type Splice = (Range<usize>, String);

/// The splices must be in order, and must not overlap.
pub fn spliced(text: &str, splices: impl IntoIterator<Item = Splice>) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in splices {
        edited.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    edited + &text[done..]
}
