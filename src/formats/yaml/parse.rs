//! Builds the tree from saphyr's events.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput, Tag};
use serde_json::Value;

use super::{Entry, Error, Kind, Node, Origin, Style, scalar};

const MAX_DEPTH: usize = 100;
/// The total that anchors and aliases may copy, in bytes of memory.
const MAX_COPIED: usize = 128 << 20;

const PADDING: usize = 128;
/// How much text may be parsed again after padding lines that have too little indentation.
const MAX_REPARSED: usize = 8 << 20;

/// Parses a single document. An empty one is null, and of duplicate keys the last wins.
pub fn parse(text: &str) -> Result<Node, Error> {
    // PyYAML and Go take any indentation between brackets or quotes. saphyr does not, so the
    // lines that it rejects are padded, which cannot change their meaning there.
    let mut padded = Vec::new();
    let mut reparsed = 0;
    loop {
        let result = parse_padded(text, &padded);
        reparsed += text.len() + padded.len() * PADDING;
        match result.as_ref().err().and_then(first_loose_line) {
            Some(line) if reparsed < MAX_REPARSED => {
                padded.push(padded.last().map_or(line, |last| line.max(last + 1)));
            }
            _ => return result,
        }
    }
}

fn first_loose_line(error: &Error) -> Option<usize> {
    match error.message.split_once("invalid indentation")?.1 {
        "" | " in flow construct" => Some(error.line),
        " in quoted scalar" => Some(error.line + 1),
        _ => None,
    }
}

fn pad<'a>(text: &'a str, padded: &[usize]) -> Cow<'a, str> {
    if padded.is_empty() {
        return text.into();
    }
    let padding = " ".repeat(PADDING);
    let lines = text.split_inclusive('\n').zip(1..);
    lines
        .flat_map(|(line, number)| [padded.binary_search(&number).map_or("", |_| &padding), line])
        .collect()
}

fn parse_padded(text: &str, padded: &[usize]) -> Result<Node, Error> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let input = pad(body, padded);
    let mut builder = Builder {
        text,
        padded,
        events: Parser::new_from_str(&input),
        cursor: (0, text.len() - body.len()),
        anchors: HashMap::new(),
        copied: 0,
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentEnd, _) => {}
            (Event::DocumentStart(_), span) if root.is_some() => {
                let message = "a second document starts here; keep only one in the file";
                return Err(Error::new(span.start.line(), message));
            }
            (Event::DocumentStart(_), _) => {}
            (event, span) => root = Some(builder.node(event, span, 0)?),
        }
    }
    Ok(root.unwrap_or(Node {
        kind: Kind::Scalar(Value::Null),
        line: 1,
        span: text.len()..text.len(),
        style: Style::Plain,
    }))
}

struct Builder<'a> {
    text: &'a str,
    /// The lines that saphyr sees with extra indentation, in order.
    padded: &'a [usize],
    events: Parser<'a, StrInput<'a>>,
    /// A character index and its byte offset: saphyr counts characters.
    cursor: (usize, usize),
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Error> {
        let event = self.events.next();
        let event = event.ok_or_else(|| Error::new(1, "the document ends too early"))?;
        event.map_err(|error| {
            // Some messages end by quoting the offending characters.
            let reason = error.info().split('`').next().unwrap_or_default();
            let reason = reason.trim_end_matches([' ', ':']);
            Error::new(error.marker().line(), format!("invalid YAML: {reason}"))
        })
    }

    fn offset(&mut self, marker: Marker) -> usize {
        let padding = PADDING * self.padded.partition_point(|&line| line <= marker.line());
        let target = marker.index().saturating_sub(padding);
        let (index, byte) = self.cursor;
        let byte = if let Some(ahead) = target.checked_sub(index) {
            let skipped = self.text[byte..].chars().take(ahead);
            byte + skipped.map(char::len_utf8).sum::<usize>()
        } else {
            let skipped = self.text[..byte].chars().rev().take(index - target);
            byte - skipped.map(char::len_utf8).sum::<usize>()
        };
        self.cursor = (target, byte);
        byte
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Error> {
        let line = span.start.line();
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let start = self.offset(span.start);
        let (node, anchor) = match event {
            Event::Scalar(value, style, anchor, tag) => {
                let end = self.offset(span.end).max(start);
                let kind = scalar_kind(&value, style, tag.as_deref());
                let (style, length) = extent(&value, style, &self.text[start..end]);
                let span = start..start + length;
                (Node { kind, line, span, style }, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(start, line, depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(start, line, depth)?, anchor),
            Event::Alias(anchor) => {
                let Some(mut node) = self.anchors.get(&anchor).cloned() else {
                    return Err(Error::new(line, "an alias refers to a value that holds it"));
                };
                self.charge_copy(&mut node, line, depth)?;
                node.span = start..self.offset(span.end);
                node.style = Style::Alias;
                return Ok(node);
            }
            _ => return Err(Error::new(line, "invalid YAML: expected a value")),
        };
        if anchor != 0 {
            let mut copy = node.clone();
            self.charge_copy(&mut copy, line, depth)?;
            self.anchors.insert(anchor, copy);
        }
        Ok(node)
    }

    /// Counts a copy against the limits, and moves it to the line where it is used.
    fn charge_copy(&mut self, node: &mut Node, line: usize, depth: usize) -> Result<(), Error> {
        node.line = line;
        self.copied += size_of::<Entry>();
        match &mut node.kind {
            _ if depth > MAX_DEPTH => return Err(too_deep(line)),
            Kind::Scalar(Value::String(text)) | Kind::Vault(text) => self.copied += text.len(),
            Kind::Scalar(_) => {}
            Kind::Sequence(items) => {
                for item in items {
                    self.charge_copy(item, line, depth + 1)?;
                }
            }
            Kind::Mapping(entries) => {
                for (key, entry) in entries {
                    self.copied += key.len();
                    self.charge_copy(&mut entry.value, line, depth + 1)?;
                }
            }
        }
        if self.copied > MAX_COPIED {
            let limit = MAX_COPIED >> 20;
            let message = format!("aliases expand to more than {limit} MiB; use fewer of them");
            return Err(Error::new(line, message));
        }
        Ok(())
    }

    fn sequence(&mut self, start: usize, line: usize, depth: usize) -> Result<Node, Error> {
        let mut items: Vec<Node> = Vec::new();
        let close = loop {
            match self.next()? {
                (Event::SequenceEnd, span) => break span,
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        };
        let end = items.last().map_or(start, |item| item.span.end);
        let (style, span) = self.enclose(start..end, close, ['[', ']']);
        let kind = Kind::Sequence(items);
        Ok(Node { kind, line, span, style })
    }

    fn mapping(&mut self, start: usize, line: usize, depth: usize) -> Result<Node, Error> {
        let mut entries = IndexMap::new();
        let mut end = start;
        let close = loop {
            let key = match self.next()? {
                (Event::MappingEnd, span) => break span,
                (event, span) => self.node(event, span, depth + 1)?,
            };
            let (event, span) = self.next()?;
            let mut value = self.node(event, span, depth + 1)?;
            value.line = key.line;
            if value.span.is_empty() {
                let colon = after_colon(self.text, key.span.end).unwrap_or(key.span.end);
                value.span = colon..colon;
            }
            end = value.span.end;
            insert(&mut entries, key, value)?;
        };
        let (style, span) = self.enclose(start..end, close, ['{', '}']);
        let kind = Kind::Mapping(entries);
        Ok(Node { kind, line, span, style })
    }

    /// Extends a collection's span to its closing bracket, if it has one.
    fn enclose(
        &mut self,
        content: Range<usize>,
        close: Span,
        [left, right]: [char; 2],
    ) -> (Style, Range<usize>) {
        if self.text[content.start..].starts_with(left) && !close.is_empty() {
            let close = self.offset(close.start);
            if self.text[close..].starts_with(right) {
                return (Style::Flow, content.start..close + 1);
            }
        }
        (Style::Block, content)
    }
}

/// The offset just past the colon that follows a key.
pub(super) fn after_colon(text: &str, key_end: usize) -> Option<usize> {
    let rest = text[key_end..].trim_start().strip_prefix(':')?;
    Some(text.len() - rest.len())
}

fn too_deep(line: usize) -> Error {
    let message = format!("values are nested more than {MAX_DEPTH} deep; flatten them");
    Error::new(line, message)
}

fn scalar_kind(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Kind {
    match (tag.map(|tag| tag.suffix.as_str()), style) {
        (Some("vault" | "vault-encrypted"), _) => Kind::Vault(text.to_owned()),
        (Some("int" | "float" | "bool" | "null"), _) | (None, ScalarStyle::Plain) => {
            Kind::Scalar(scalar::resolve(text))
        }
        _ => Kind::Scalar(text.into()),
    }
}

/// A scalar's style and length. saphyr's span may include trailing spaces and a comment.
fn extent(value: &str, style: ScalarStyle, source: &str) -> (Style, usize) {
    match style {
        ScalarStyle::Plain if value.is_empty() => (Style::Plain, 0),
        ScalarStyle::Plain => (Style::Plain, source.len()),
        ScalarStyle::SingleQuoted => (Style::SingleQuoted, quoted_length(source, b'\'')),
        ScalarStyle::DoubleQuoted => (Style::DoubleQuoted, quoted_length(source, b'"')),
        ScalarStyle::Literal | ScalarStyle::Folded => (Style::Block, source.trim_end().len()),
    }
}

fn quoted_length(source: &str, quote: u8) -> usize {
    let mut at = 1;
    loop {
        at += match (quote, source.as_bytes().get(at..).unwrap_or_default()) {
            (_, []) => return source.len(),
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (_, [byte, ..]) if *byte == quote => return at + 1,
            _ => 1,
        };
    }
}

fn insert(entries: &mut IndexMap<String, Entry>, key: Node, value: Node) -> Result<(), Error> {
    let name = match key.kind {
        Kind::Scalar(Value::String(name)) => name,
        Kind::Scalar(other) => other.to_string(),
        _ => {
            let message = "a key is not a scalar; quote a value that starts with `{{`";
            return Err(Error::new(key.line, message));
        }
    };
    if name == "<<" && key.style == Style::Plain {
        return merge(entries, value);
    }
    let origin = match entries.get(&name) {
        Some(earlier) if earlier.origin != Origin::Merged => Origin::Duplicated,
        _ => Origin::Written,
    };
    let key_span = key.span;
    entries.insert(name, Entry { key_span, origin, value });
    Ok(())
}

fn merge(entries: &mut IndexMap<String, Entry>, value: Node) -> Result<(), Error> {
    let sources = match value.kind {
        Kind::Sequence(items) => items,
        _ => vec![value],
    };
    for source in sources {
        let Kind::Mapping(inherited) = source.kind else {
            let message = "`<<` needs a mapping or a list of mappings";
            return Err(Error::new(source.line, message));
        };
        for (name, entry) in inherited {
            let origin = Origin::Merged;
            entries.entry(name).or_insert(Entry { origin, ..entry });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_has_the_line_of_its_key() {
        let root = parse("\u{feff}# é\r\na:\r\n  b:\r\n    - x\r\n    - on\r\n").unwrap();
        let list = root.at(&["a", "b"]).unwrap();
        assert_eq!(list.line(), 3);
        assert_eq!(list.items()[1].line(), 5);
        assert_eq!(list.items()[1].as_bool(), Some(true));
    }

    #[test]
    fn expands_aliases_and_merges_and_keeps_the_last_duplicate() {
        let text = "a: &a {x: 1, y: 1}\nb:\n  y: 2\n  <<: [*a, {x: 3, z: 3}]\nc: 1\nc: *a\n";
        let a = json!({"x": 1, "y": 1});
        let expected = json!({"a": a, "b": {"x": 1, "y": 2, "z": 3}, "c": a});
        assert_eq!(parse(text).unwrap().to_json(), expected);
    }

    #[test]
    fn a_vaulted_value_is_no_string() {
        let root = parse("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3031\n").unwrap();
        assert_eq!(root.at(&["a"]).unwrap().as_str(), None);
    }

    #[test]
    fn accepts_the_loose_indentation_that_pyyaml_accepts() {
        for text in
            ["a:\n  b: [\n    x y\n  ]\n", "a:\n  b: [\n'x y',\n]\n", "a:\n  b: ['x\n  y']\n"]
        {
            assert_eq!(parse(text).unwrap().to_json(), json!({"a": {"b": ["x y"]}}));
        }
    }

    #[test]
    fn errors_give_the_line_and_not_the_text() {
        let error = parse("a: 1\npassword: @hunter2\n").unwrap_err();
        assert_eq!(error.line, 2);
        assert!(!error.to_string().contains('@'), "{error}");
    }

    #[test]
    fn refuses_deep_nesting_and_alias_bombs() {
        assert!(parse(&"- ".repeat(500)).unwrap_err().message.contains("nested"));
        let mut bomb = format!("a0: &a0 {}\n", "x".repeat(100_000));
        for level in 1..20 {
            bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
        }
        assert!(parse(&bomb).unwrap_err().message.contains("aliases"));
    }
}
