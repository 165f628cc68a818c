//! The byte ranges that an edit replaces, and what goes into them.

use std::ops::Range;

use itertools::Itertools;
use serde_json::Value;

use super::{Entry, Node, Origin, Style, Trail, render};
use crate::formats::{splice::Splice, yaml::parse::after_colon};

pub struct Source<'a> {
    text: &'a str,
    newline: &'static str,
    /// How strings are written between brackets, so that a JSON file stays JSON.
    flow_style: Style,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, root: &Node) -> Self {
        let is_json = root.style == Style::Flow;
        Self {
            text,
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            flow_style: if is_json { Style::DoubleQuoted } else { Style::Flow },
        }
    }

    /// Replaces the value at the end of `trail`.
    pub fn replace(&self, trail: &Trail, value: &Value) -> Splice {
        let old = trail.node();
        let Some(entry) = trail.entries.last() else {
            return self.replace_root(old, value);
        };
        let key = &entry.key_span;
        let colon = after_colon(self.text, key.end).unwrap_or(key.end);
        let is_filled_flow = old.style == Style::Flow && render::is_nested(&old.to_json());
        let is_flow = trail.is_inside_flow() || is_filled_flow && render::is_nested(value);
        if render::is_nested(value) && !is_flow {
            return self.replace_with_block(entry, colon, value);
        }

        let style = match old.style {
            Style::SingleQuoted | Style::DoubleQuoted => old.style,
            _ if is_flow => self.flow_style,
            _ => Style::Plain,
        };
        let new = render::inline(value, style);
        let gap = self.text.get(colon..old.span.start).unwrap_or_default();
        if old.style == Style::Block && old.scalar().is_none() && !gap.contains('!') {
            let comment = &self.text[colon..self.line_end(colon)];
            splice(colon..self.line_end(old.span.end), &format!(" {new}{comment}"))
        } else if old.span.is_empty() || old.style == Style::Block || gap.contains('!') {
            splice(key.end..old.span.end, &format!(": {new}"))
        } else {
            splice(old.span.clone(), &new)
        }
    }

    fn replace_root(&self, old: &Node, value: &Value) -> Splice {
        if old.style == Style::Flow {
            return splice(old.span.clone(), &render::inline(value, self.flow_style));
        }
        let lines = render::block(value).join(self.newline);
        if !old.span.is_empty() {
            return splice(old.span.clone(), &lines);
        }
        let Self { text, newline, .. } = self;
        if self.column(text.len()) == 0 {
            splice(text.len()..text.len(), &format!("{lines}{newline}"))
        } else {
            splice(text.len()..text.len(), &format!("{newline}{lines}"))
        }
    }

    fn replace_with_block(&self, entry: &Entry, colon: usize, value: &Value) -> Splice {
        let old = &entry.value;
        let end = self.line_end(old.span.end);
        let column = self.column(entry.key_span.start);
        if let (Style::Block, [first, ..], Some(new)) = (old.style, old.items(), value.as_array()) {
            let pairs = old.items().iter().zip(new);
            let kept = pairs.take_while(|(old, new)| old.to_json() == **new).count();
            let start = old.items()[..kept].last().map_or(colon, |item| item.span.end);
            let before = &self.text[self.line_start(first.span.start)..first.span.start];
            let column = before.find('-').unwrap_or(column);
            let lines = new[kept..].iter().map(|item| self.lines(&[item.clone()].into(), column));
            return splice(self.line_end(start)..end, &lines.format("").to_string());
        }
        let comment = match old.style {
            Style::Block if old.is_mapping() => &self.text[colon..self.line_end(colon)],
            _ => &self.text[old.span.end..end],
        };
        let lines = self.lines(value, column + if value.is_array() { 0 } else { 2 });
        splice(colon..end, &format!("{comment}{lines}"))
    }

    /// Adds the entries of `addition` to a mapping that is not empty.
    pub fn append(&self, mapping: &Node, addition: &Value) -> Splice {
        let last = written(mapping).max_by_key(|entry| entry.key_span.start);
        let key = last.map_or(mapping.span.start, |entry| entry.key_span.start);
        if mapping.style == Style::Block {
            let end = self.line_end(mapping.span.end);
            return splice(end..end, &self.lines(addition, self.column(key)));
        }
        let before = &self.text[self.line_start(key)..key];
        let gap = match before.trim() {
            "" => format!("{}{before}", self.newline),
            _ => " ".to_owned(),
        };
        let braced = render::inline(addition, self.flow_style);
        let end = last.map_or(mapping.span.end - 1, |entry| entry.value.span.end);
        splice(end..end, &format!(",{gap}{}", &braced[1..braced.len() - 1]))
    }

    /// Deletes one of several entries.
    pub fn delete(&self, mapping: &Node, entry: &Entry) -> Splice {
        let (start, end) = (entry.key_span.start, entry.value.span.end);
        let range = if mapping.style == Style::Block {
            let (start, end) = (self.line_start(start), self.line_end(end));
            match self.text[end..].find('\n') {
                Some(length) => start..end + length + 1,
                None => self.text[..start].trim_end_matches(['\r', '\n']).len()..end,
            }
        } else {
            let starts = written(mapping).map(|other| other.key_span.start);
            let ends = written(mapping).map(|other| other.value.span.end);
            match starts.filter(|&next| next > start).min() {
                Some(next) => start..next,
                None => ends.filter(|&other| other < end).max().unwrap_or(start)..end,
            }
        };
        splice(range, "")
    }

    pub fn rename(&self, mapping: &Node, entry: &Entry, name: &str) -> Splice {
        let style = match self.text[entry.key_span.clone()].chars().next() {
            Some('"') => Style::DoubleQuoted,
            Some('\'') => Style::SingleQuoted,
            _ if mapping.style == Style::Flow => Style::Flow,
            _ => Style::Plain,
        };
        splice(entry.key_span.clone(), &render::string(name, style))
    }

    /// Puts the newline before each line, so that a file with no final newline does not get one.
    fn lines(&self, value: &Value, column: usize) -> String {
        let indent = " ".repeat(column);
        let lines = render::block(value);
        lines.iter().flat_map(|line| [self.newline, &indent, line]).collect()
    }

    fn line_start(&self, at: usize) -> usize {
        let before = &self.text[..at];
        let first = || before.len() - before.trim_start_matches('\u{feff}').len();
        before.rfind('\n').map_or_else(first, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        let length = self.text[at..].find(['\r', '\n']);
        length.map_or(self.text.len(), |length| at + length)
    }

    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }
}

fn written(mapping: &Node) -> impl Iterator<Item = &Entry> {
    let entries = mapping.mapping().into_iter().flat_map(|entries| entries.values());
    entries.filter(|entry| entry.origin != Origin::Merged)
}

fn splice(range: Range<usize>, new: &str) -> Splice {
    (range, new.to_owned())
}
