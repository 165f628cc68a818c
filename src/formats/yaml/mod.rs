//! YAML 1.1 with source positions, and edits that leave the rest of a file alone.

mod edit;
mod excerpt;
mod parse;
mod render;
mod scalar;

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::{Value, json};

pub use edit::{Draft, remove, remove_from_item, rename, set, set_in_item};
pub use parse::parse;

/// The key under which [`Node::to_json`] puts a `!vault` value, as Ansible does.
pub const VAULT_KEY: &str = "__ansible_vault";

/// Why a document could not be read or edited. It never quotes the source, which may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    pub line: usize,
    pub message: String,
}

impl Error {
    fn new(line: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { line, message }
    }
}

/// A value in a document, with aliases and merge keys already expanded.
#[derive(Clone, Debug)]
pub struct Node {
    kind: Kind,
    line: usize,
    /// The value's own bytes, without its anchor, its tag or a trailing comment.
    span: Range<usize>,
    style: Style,
}

#[derive(Clone, Debug)]
enum Kind {
    Scalar(Value),
    Vault(String),
    Sequence(Vec<Node>),
    Mapping(IndexMap<String, Entry>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Flow,
    Block,
    /// The spans of an alias's children point into the anchored value.
    Alias,
}

#[derive(Clone, Debug)]
struct Entry {
    key_span: Range<usize>,
    origin: Origin,
    value: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Written,
    Duplicated,
    Merged,
}

impl Node {
    /// Follows mapping keys down from this node.
    pub fn at(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self, |node, key| Some(&node.mapping()?.get(*key)?.value))
    }

    /// The 1-based source line. For a mapping's value, it is the line of its key.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Where the value starts in the text, in bytes.
    pub fn start(&self) -> usize {
        self.span.start
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.scalar()?.as_bool()
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(Value::is_null)
    }

    pub fn is_mapping(&self) -> bool {
        self.mapping().is_some()
    }

    /// The items of a sequence. Any other node has none.
    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::Sequence(items) => items,
            _ => &[],
        }
    }

    /// The keys and values of a mapping. Any other node has none.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = self.mapping().into_iter().flatten();
        entries.map(|(key, entry)| (key.as_str(), &entry.value))
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::Vault(ciphertext) => json!({ VAULT_KEY: ciphertext }),
            Kind::Sequence(items) => items.iter().map(Node::to_json).collect(),
            Kind::Mapping(_) => self.entries().map(|(key, node)| (key, node.to_json())).collect(),
        }
    }

    fn scalar(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Scalar(value) => Some(value),
            _ => None,
        }
    }

    fn mapping(&self) -> Option<&IndexMap<String, Entry>> {
        match &self.kind {
            Kind::Mapping(entries) => Some(entries),
            _ => None,
        }
    }
}

/// A value as YAML on one line.
pub fn inline(value: &Value) -> String {
    render::inline(value, Style::Plain)
}
