//! Many edits of one file, for the cost of a few.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{EditError, InventoryEdit, ini, meaning::Meaning, tree};
use crate::formats::{
    inventory::{load, vars_files},
    splice::{Splice, spliced},
};

/// All hosts of one range collide, and working out each of their edits in each round would be slow.
const MAX_COLLISIONS: usize = 5;

impl InventoryEdit {
    /// The same as applying each in turn, which is done if the quick way cannot be proven right.
    pub fn apply_all(edits: &[Self], path: &str, text: &str) -> Result<String, EditError> {
        let in_turn =
            || edits.iter().try_fold(text.to_owned(), |text, edit| edit.apply(path, &text));
        in_rounds(edits, path, text).map_or_else(in_turn, Ok)
    }

    fn hosts(&self) -> Vec<&str> {
        match self {
            Self::SetGroupVariable { .. } => Vec::new(),
            Self::RenameHost { from, to } => vec![from, to],
            Self::SetHostVariable { host, .. }
            | Self::RemoveFromGroup { host, .. }
            | Self::AddToGroup { host, .. } => vec![host],
        }
    }
}

/// Each round parses the text once, and makes all edits that do not touch each other.
pub(super) fn in_rounds(edits: &[InventoryEdit], path: &str, text: &str) -> Option<String> {
    if load::is_vaulted(text) || vars_files::owner(path).is_some() {
        return None;
    }
    let (mut expected, mut waiting) = (Meaning::of(path, text).ok()?, Vec::new());
    for edit in edits {
        if expected.apply(edit).ok()? {
            waiting.push(edit);
        }
    }
    let mut text = text.to_owned();
    while !waiting.is_empty() {
        text = match super::super::tree::recognise(path, &text).ok()? {
            Some(root) => spliced(&text, round(&mut waiting, tree::splicer(&text, &root))?),
            None => {
                let file = ini::File::parse(&text).ok()?;
                file.with(round(&mut waiting, |edit| file.splices(edit))?)
            }
        };
    }
    (Meaning::of(path, &text).ok()? == expected).then_some(text)
}

/// Takes the edits that it makes out of `waiting`. The first is always among them.
fn round(
    waiting: &mut Vec<&InventoryEdit>,
    splices_of: impl Fn(&InventoryEdit) -> Result<Vec<Splice>, EditError>,
) -> Option<Vec<Splice>> {
    let (mut taken, mut busy, mut collisions) = (BTreeMap::new(), HashSet::new(), 0);
    for edit in std::mem::take(waiting) {
        let is_free = edit.hosts().iter().all(|host| !busy.contains(host));
        busy.extend(edit.hosts());
        if is_free && collisions < MAX_COLLISIONS {
            let splices = splices_of(edit).ok()?;
            if !splices.iter().any(|(range, _)| collides(range, &taken)) {
                taken.extend(splices.into_iter().map(|splice| (splice.0.start, splice)));
                continue;
            }
            collisions += 1;
        }
        waiting.push(edit);
    }
    Some(taken.into_values().collect())
}

/// An insertion also collides with what it only touches, since their order would be left to chance.
fn collides(new: &Range<usize>, taken: &BTreeMap<usize, Splice>) -> bool {
    let near = taken.range(..=new.end).rev().map(|(_, (range, _))| range);
    let mut touching = near.take_while(|old| old.end >= new.start);
    touching
        .any(|old| old.is_empty() || new.is_empty() || (old.start < new.end && new.start < old.end))
}
