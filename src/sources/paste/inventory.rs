//! An inventory inside a report.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{lines::is_prompt, pattern, replace};
use crate::{
    model::{Facts, LineKind, Need, Release, TextLine},
    sources::inventory_text,
};

/// `None` if there is none, and `Some(None)` if it is too short or too damaged to be checked.
pub fn take(
    lines: &mut [TextLine],
    name: &str,
    needs: &BTreeSet<Need>,
    release: Option<Release>,
) -> Option<Option<Facts>> {
    let is_section = |line: &TextLine| {
        pattern!(r"(?-u)^\s*\[(OSEv3:(children|vars)|masters|nodes|etcd)\]\s*$")
            .is_match(&line.text)
    };
    let start = lines.iter().position(is_section)?;
    let length = lines[start..].iter().take_while(|line| belongs(line)).count();
    let own = &mut lines[start..start + length];
    // Empty lines stand for what is before it, so that the line numbers are those of the report.
    let text = "\n".repeat(start) + &own.iter().map(|line| line.text.trim()).join("\n");
    replace(own, None);
    let is_whole = ["[OSEv3:children]", "[OSEv3:vars]", "[masters]", "[nodes]"]
        .iter()
        .all(|it| text.contains(it));
    let facts = is_whole.then(|| inventory_text::facts(name, &text, needs).ok()).flatten();
    // A syntax error may well be the work of the mail program.
    Some(facts.filter(|it| it.inventory_error.is_none()).map(|mut facts| {
        facts.stated_release = release.filter(|it| it.major() == 3 && facts.release().is_none());
        facts
    }))
}

/// A comment, a section, a variable, or a host with its variables.
fn belongs(line: &TextLine) -> bool {
    let text = line.text.trim();
    let is_comment =
        text.starts_with(['#', ';']) && !(line.kind == LineKind::Prose && text.starts_with("###"));
    let is_sign_off = pattern!(r"^(--|[A-Z][a-z]+|BR)$").is_match(text);
    !is_prompt(text)
        && !is_sign_off
        && (text.is_empty()
            || is_comment
            || pattern!(r"(?-u)^(\[[\w:-]+\]$|[\w.:\[\]-]+\s*(=|$|\s\w+=|\s#))").is_match(text))
}
