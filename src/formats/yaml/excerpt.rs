//! Allow-listed parts of a document, written from the tree so that no comment can leak.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::{Kind, Node, Style, render};
use crate::formats::mask;

/// The paths to keep, as a tree.
#[derive(Default)]
struct Selection<'a> {
    whole: bool,
    keys: HashMap<&'a str, Selection<'a>>,
}

impl Selection<'_> {
    fn below(&self, key: &str) -> Option<&Self> {
        if self.whole { Some(self) } else { self.keys.get(key) }
    }
}

impl Node {
    /// A block-style document that holds only the subtrees at `paths` and those of their
    /// ancestors that exist, as pairs of source line and text, in source order.
    pub fn excerpt(&self, paths: &[&[&str]]) -> Vec<(usize, String)> {
        let mut selection = Selection::default();
        for path in paths {
            let leaf =
                path.iter().fold(&mut selection, |parent, key| parent.keys.entry(key).or_default());
            leaf.whole = true;
        }
        self.nested_lines(&selection)
    }

    /// Hides the secrets in the value at `path`, ahead of an excerpt.
    pub fn mask(&mut self, path: &[&str]) {
        let found = path.iter().try_fold(self, |node, key| match &mut node.kind {
            Kind::Mapping(entries) => Some(&mut entries.get_mut(*key)?.value),
            _ => None,
        });
        if let (Some(node), Some(name)) = (found, path.last()) {
            node.overlay(&mask::value(name, &node.to_json()));
        }
    }

    /// Replaces this node's scalars with those of `value`, which has the same structure.
    fn overlay(&mut self, value: &Value) {
        match &mut self.kind {
            Kind::Scalar(scalar) => scalar.clone_from(value),
            Kind::Vault(_) => {}
            Kind::Sequence(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    item.overlay(&value[index]);
                }
            }
            Kind::Mapping(entries) => {
                for (key, entry) in entries {
                    entry.value.overlay(&value[key]);
                }
            }
        }
    }

    /// Empty for a node that fits on the line of its key.
    fn nested_lines(&self, selection: &Selection) -> Vec<(usize, String)> {
        let mut lines = Vec::new();
        let indented = |indent| move |(line, text)| (line, format!("{indent}{text}"));
        let kept =
            self.entries().filter_map(|(key, node)| Some((key, node, selection.below(key)?)));
        for (key, node, selection) in kept.sorted_by_key(|(_, node, _)| node.line) {
            let key = render::string(key, Style::Plain);
            let nested = node.nested_lines(selection);
            if nested.is_empty() {
                lines.push((node.line, format!("{key}: {}", node.leaf(selection))));
            } else {
                lines.push((node.line, format!("{key}:")));
                let indent = if node.is_mapping() { "  " } else { "" };
                lines.extend(nested.into_iter().map(indented(indent)));
            }
        }
        for item in self.items().iter().filter(|_| selection.whole) {
            let mut nested = item.nested_lines(selection).into_iter();
            let first = nested.next().unwrap_or_else(|| (item.line, item.leaf(selection)));
            lines.push(indented("- ")(first));
            lines.extend(nested.map(indented("  ")));
        }
        lines
    }

    fn leaf(&self, selection: &Selection) -> String {
        match &self.kind {
            Kind::Scalar(value) if selection.whole => render::inline(value, Style::Plain),
            Kind::Scalar(_) => "null".to_owned(),
            Kind::Vault(_) => "!vault ''".to_owned(),
            Kind::Sequence(_) => "[]".to_owned(),
            Kind::Mapping(_) => "{}".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::formats::yaml::parse;

    #[test]
    fn keeps_only_the_paths_and_their_ancestors() {
        let text = "a: # hunter2\n  secret: x\n  b: [{c: 'yes', d: 2}]\ne:\n  other: 1\nf: 1\n";
        let paths: [&[&str]; 3] = [&["e", "absent"], &["a", "b"], &["absent"]];
        let expected =
            [(1, "a:"), (3, "  b:"), (3, "  - c: \"yes\""), (3, "    d: 2"), (4, "e: {}")];
        assert_eq!(
            parse(text).unwrap().excerpt(&paths),
            expected.map(|(line, text)| (line, text.to_owned()))
        );
    }
}
