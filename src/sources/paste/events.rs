//! The events at the end of `oc describe`, which are one object's and in order.

use super::{pattern, replace};
use crate::model::TextLine;

const MOST_LINES_BETWEEN: usize = 5;

/// A pod that was scheduled in the end has no fault in having waited.
pub fn drop_outdated(lines: &mut [TextLine]) {
    for position in 0..lines.len() {
        if !pattern!(r"^ *Normal +Scheduled ").is_match(&lines[position].text) {
            continue;
        }
        let earlier = lines[..position].iter_mut().rev().take(MOST_LINES_BETWEEN);
        for line in
            earlier.take_while(|it| it.text.trim_start().starts_with("Warning  FailedScheduling"))
        {
            replace(std::slice::from_mut(line), None);
        }
    }
}
