//! Edits by path. Each one splices the text, then parses it again to prove what changed.

mod items;
mod splice;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

use super::{Entry, Error, Node, Origin, Style, parse, render};
use crate::formats::splice::{Splice, spliced};
pub use items::{remove_from_item, set_in_item};
use splice::Source;

/// Sets the value at `path`, creating the mappings that lead to it.
pub fn set(text: &str, path: &[String], value: &Value) -> Result<String, Error> {
    let root = parse(text)?;
    let mut expected = root.to_json();
    if lookup(&expected, path) == Some(value) {
        return Ok(text.to_owned());
    }
    let trail = Trail::follow(&root, path)?;
    let (node, missing) = (trail.node(), &path[trail.entries.len()..]);
    if let ([], Some(new), true) = (missing, value.as_object(), trail.has_keys())
        && new.keys().any(|key| node.at(&[key]).is_some())
    {
        return set_each(text, path, node, new);
    }
    if !missing.is_empty() && !node.is_mapping() && !node.is_null() {
        let message = format!("cannot add `{}`, as this is not a mapping", missing[0]);
        return Err(Error::new(node.line, message));
    }

    let edited = spliced(text, [trail.setting(&Source::new(text, &root), missing, value)]);
    *path.iter().fold(&mut expected, |parent, key| &mut parent[key]) = value.clone();
    confirm(edited, &expected, node.line)
}

/// Removes the key at `path`, if it is there. A mapping that loses its last key becomes `{}`.
pub fn remove(text: &str, path: &[String]) -> Result<String, Error> {
    change_key(text, path, |source, trail, entry, siblings| {
        siblings.shift_remove(path.last()?);
        Some(if siblings.is_empty() {
            source.replace(trail, &json!({}))
        } else {
            source.delete(trail.node(), entry)
        })
    })
}

/// Renames the key at `path`, if it is there.
pub fn rename(text: &str, path: &[String], name: &str) -> Result<String, Error> {
    change_key(text, path, |source, trail, entry, siblings| {
        let value = siblings.shift_remove(path.last()?)?;
        let is_free = siblings.insert(name.to_owned(), value).is_none();
        is_free.then(|| source.rename(trail.node(), entry, name))
    })
}

/// Calls `change` to edit an existing key, both in the text and in the expected result.
fn change_key(
    text: &str,
    path: &[String],
    change: impl FnOnce(&Source, &Trail, &Entry, &mut Map<String, Value>) -> Option<Splice>,
) -> Result<String, Error> {
    let root = parse(text)?;
    let mut expected = root.to_json();
    if lookup(&expected, path).is_none() {
        return Ok(text.to_owned());
    }
    let mut trail = Trail::follow(&root, path)?;
    let Some(entry) = trail.entries.pop() else {
        return Err(Error::new(1, "the path names no key"));
    };
    let parents = &path[..trail.entries.len()];
    let edited = parents
        .iter()
        .fold(&mut expected, |parent, key| &mut parent[key])
        .as_object_mut()
        .and_then(|siblings| change(&Source::new(text, &root), &trail, entry, siblings))
        .ok_or_else(|| Error::new(entry.value.line, "the new key is already in use"))?;
    confirm(spliced(text, [edited]), &expected, entry.value.line)
}

/// Changes a mapping key by key, so that the lines of unchanged keys stay as they are.
fn set_each(
    text: &str,
    path: &[String],
    old: &Node,
    new: &Map<String, Value>,
) -> Result<String, Error> {
    let below = |key: &str| [path, &[key.to_owned()]].concat();
    let mut text = text.to_owned();
    for (key, value) in new {
        text = set(&text, &below(key), value)?;
    }
    for (key, _) in old.entries().filter(|(key, _)| !new.contains_key(*key)) {
        text = remove(&text, &below(key))?;
    }
    Ok(text)
}

fn lookup<'a>(root: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(root, |parent, key| parent.get(key))
}

fn confirm(edited: String, expected: &Value, line: usize) -> Result<String, Error> {
    if parse(&edited).is_ok_and(|root| root.to_json() == *expected) {
        return Ok(edited);
    }
    let message = "the edit would change more than the intended value; make it by hand";
    Err(Error::new(line, message))
}

/// For many edits of one parsed text. Nothing is proven, so the caller must read the result again.
pub struct Draft<'a> {
    source: Source<'a>,
    root: &'a Node,
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a str, root: &'a Node) -> Self {
        Self { source: Source::new(text, root), root }
    }

    pub fn set(&self, path: &[String], value: &Value) -> Result<Splice, Error> {
        let trail = Trail::follow(self.root, path)?;
        Ok(trail.setting(&self.source, &path[trail.entries.len()..], value))
    }

    /// With no name, the key is removed.
    pub fn rename(&self, path: &[String], name: Option<&str>) -> Result<Splice, Error> {
        let mut trail = Trail::follow(self.root, path)?;
        let entry = trail.entries.pop().filter(|_| trail.entries.len() + 1 == path.len());
        let entry = entry.ok_or_else(|| Error::new(1, "the path names no key"))?;
        Ok(match name {
            Some(name) => self.source.rename(trail.node(), entry, name),
            None => self.source.delete(trail.node(), entry),
        })
    }
}

/// The entries along a path, as far as they exist.
struct Trail<'a> {
    root: &'a Node,
    entries: Vec<&'a Entry>,
}

impl<'a> Trail<'a> {
    fn follow(root: &'a Node, path: &[String]) -> Result<Self, Error> {
        let entries = Vec::new();
        let mut trail = Self { root, entries };
        for key in path {
            let node = trail.node();
            let entry = node.mapping().and_then(|entries| entries.get(key));
            let origin = entry.map(|entry| entry.origin);
            if node.style == Style::Alias || origin == Some(Origin::Merged) {
                let message = format!("`{key}` is reached through an alias; edit it by hand");
                return Err(Error::new(node.line, message));
            }
            let Some(entry) = entry else { break };
            if entry.origin == Origin::Duplicated {
                let message = format!("`{key}` is given more than once; remove all but this one");
                return Err(Error::new(entry.value.line, message));
            }
            trail.entries.push(entry);
        }
        Ok(trail)
    }

    fn node(&self) -> &'a Node {
        self.entries.last().map_or(self.root, |entry| &entry.value)
    }

    /// Sets the value that the `missing` keys lead to from here.
    fn setting(&self, source: &Source, missing: &[String], value: &Value) -> Splice {
        let nested = missing.iter().rfold(value.clone(), |value, key| json!({ key: value }));
        if !missing.is_empty() && self.has_keys() {
            source.append(self.node(), &nested)
        } else {
            source.replace(self, &nested)
        }
    }

    fn has_keys(&self) -> bool {
        self.node().style != Style::Alias && self.node().entries().next().is_some()
    }

    fn is_inside_flow(&self) -> bool {
        let mut parents = self.entries.iter().rev().skip(1);
        self.root.style == Style::Flow || parents.any(|entry| entry.value.style == Style::Flow)
    }
}
