//! Edits inside the items of a list. They do not read the other values, which may be secrets.

use serde_json::Value;

use super::{Entry, Error, Node, Source, Splice, Style, Trail, confirm, parse, render, spliced};

/// Sets a string that is already there, at `keys` within an item of the list at `path`.
pub fn set_in_item(
    text: &str,
    path: &[String],
    index: usize,
    keys: &[String],
    value: &str,
) -> Result<String, Error> {
    change_item(text, path, index, keys, |_, _, entry, expected| {
        let old = &entry.value;
        *keys.iter().fold(expected, |parent, key| &mut parent[key]) = value.into();
        let is_quoted = matches!(old.style, Style::SingleQuoted | Style::DoubleQuoted);
        let new = render::string(value, if is_quoted { old.style } else { Style::Flow });
        (old.span.clone(), new)
    })
}

/// Removes one of several keys from an item of the list at `path`.
pub fn remove_from_item(
    text: &str,
    path: &[String],
    index: usize,
    key: &str,
) -> Result<String, Error> {
    change_item(text, path, index, &[key.to_owned()], |source, item, entry, expected| {
        expected.as_object_mut().map(|entries| entries.shift_remove(key));
        let entries = item.mapping().into_iter().flat_map(|entries| entries.values());
        let mut starts = entries.map(|entry| entry.key_span.start);
        match (starts.next(), starts.next()) {
            // The first key shares its line with the dash, so the second moves up.
            (Some(first), Some(second)) if first == entry.key_span.start && first < second => {
                (first..second, String::new())
            }
            _ => source.delete(item, entry),
        }
    })
}

/// Calls `change` to edit an existing entry, both in the text and in the expected result.
fn change_item(
    text: &str,
    path: &[String],
    index: usize,
    keys: &[String],
    change: impl FnOnce(&Source, &Node, &Entry, &mut Value) -> Splice,
) -> Result<String, Error> {
    let root = parse(text)?;
    let list = Trail::follow(&root, path)?;
    let missing = || {
        let message = format!("item {} of this list has no `{}`", index + 1, keys.join("."));
        Error::new(list.node().line, message)
    };
    let is_written_here = list.entries.len() == path.len() && list.node().style != Style::Alias;
    let item = list.node().items().get(index).filter(|_| is_written_here).ok_or_else(missing)?;
    let trail = Trail::follow(item, keys)?;
    let entry = trail.entries.last().filter(|_| trail.entries.len() == keys.len());
    let entry = entry.ok_or_else(missing)?;

    let mut expected = root.to_json();
    let items = path.iter().fold(&mut expected, |parent, key| &mut parent[key]);
    let edited = change(&Source::new(text, &root), item, entry, &mut items[index]);
    confirm(spliced(text, [edited]), &expected, entry.value.line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_one_string_in_one_item_and_adds_none() {
        let text = |path| format!("a:\n- b: /x\n- c: 1\n  b: {{d: '{path}'}} # note\n");
        let set =
            |index| set_in_item(&text("/x"), &["a".into()], index, &["b".into(), "d".into()], "/y");
        assert_eq!(set(1).unwrap(), text("/y"));
        assert!(set(0).is_err() && set(2).is_err());
    }
}
