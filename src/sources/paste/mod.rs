//! Reads the start of a log or a ticket for what a stream of lines cannot show: tables, conditions,
//! objects, an inventory, and the release.
//!
//! Each reader takes the lines that it knows, and leaves one line for each fault that they show.

mod conditions;
mod events;
mod inventory;
mod lines;
mod objects;
mod release;
mod tables;
mod traceback;

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;

use crate::{
    formats::pattern,
    model::{Content, LineKind, Need, TextLine},
};

/// `name` is for the evidence.
pub fn read(name: &str, text: &str, needs: &BTreeSet<Need>) -> (Vec<TextLine>, Content) {
    let mut lines = lines::of(text);
    let (major, release) = release::shown_in(&lines);
    let mut shapes = lines::shapes(&lines);
    let mut pasted = Vec::new();
    if let Some(checked) = inventory::take(&mut lines, name, needs, release) {
        shapes.push(if checked.is_some() { "an inventory" } else { "a part of an inventory" });
        pasted.extend(checked);
    }
    let mut objects = Vec::new();
    let readers: [(_, fn(&mut _, &mut _) -> bool); 3] = [
        ("API objects", objects::take),
        ("conditions", conditions::take),
        ("tables of oc", tables::take),
    ];
    shapes.extend(
        readers
            .into_iter()
            .filter(|(_, take)| take(&mut lines, &mut objects))
            .map(|(shape, _)| shape),
    );
    events::drop_outdated(&mut lines);
    shapes.extend(traceback::take(&mut lines).then_some("a traceback"));
    pasted.extend(objects::facts(name, objects, needs, major, release));
    lines::join_wrapped(&mut lines);
    let content = Content {
        has_complaint: lines.iter().any(lines::is_complaint),
        doubt: lines::doubt(&lines).map(str::to_owned),
        shapes: shapes.into_iter().map_into().collect(),
        major,
        release,
        pasted: pasted.into_iter().map(Arc::new).collect(),
    };
    (lines, content)
}

/// Empties the lines, and lets the first show `fault`, which comes with its subject.
fn replace(lines: &mut [TextLine], fault: Option<(Option<String>, String)>) {
    for line in &mut *lines {
        (line.text, line.kind) = (String::new(), LineKind::Output);
    }
    if let Some((first, (subject, text))) = lines.first_mut().zip(fault) {
        (first.text, first.kind) = (text, LineKind::Fault(subject));
    }
}
