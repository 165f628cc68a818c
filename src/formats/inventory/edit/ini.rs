//! Rewrites the lines of an INI inventory.

use std::{collections::HashMap, ops::Range};

use itertools::Itertools;
use serde_json::Value;

use super::{EditError, InventoryEdit};
use crate::formats::{
    inventory::{
        error::Flaw,
        ini::{self, Assignment, HostLine, Kind, Line, Section},
        literal,
        pattern::Pattern,
        words,
    },
    splice::{Splice, spliced},
};

pub struct File<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    /// By host, the positions of the lines that list it.
    listed_at: HashMap<String, Vec<usize>>,
    newline: &'static str,
}

impl<'a> File<'a> {
    pub fn parse(text: &'a str) -> Result<Self, EditError> {
        let lines = ini::parse(text)?;
        let listings = lines.iter().enumerate().flat_map(|(at, line)| {
            let hosts = if let Kind::Hosts(it) = &line.kind { &it.pattern.hosts[..] } else { &[] };
            hosts.iter().map(move |host| (host.clone(), at))
        });
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(Self { text, listed_at: listings.into_group_map(), lines, newline })
    }

    pub fn splices(&self, edit: &InventoryEdit) -> Result<Vec<Splice>, EditError> {
        Ok(match edit {
            InventoryEdit::SetHostVariable { host, name, value } => {
                vec![self.set_on_host(host, name, value)?]
            }
            InventoryEdit::SetGroupVariable { group, name, value } => {
                vec![self.set_on_group(group, name, value)]
            }
            InventoryEdit::AddToGroup { host, group } => {
                vec![self.append(group, Section::Hosts, &words::quote(host))]
            }
            InventoryEdit::RemoveFromGroup { host, group } => self
                .listings(host)
                .filter(|(line, _)| line.group == group)
                .map(|(line, hosts)| self.replace_host(line, hosts, host, None))
                .try_collect()?,
            InventoryEdit::RenameHost { from, to } => self
                .listings(from)
                .map(|(line, hosts)| self.replace_host(line, hosts, from, Some(to)))
                .try_collect()?,
        })
    }

    /// A file with no final newline does not get one.
    pub fn with(&self, splices: Vec<Splice>) -> String {
        let mut edited = spliced(self.text, splices);
        if !self.text.is_empty() && !self.text.ends_with(['\r', '\n']) {
            edited.truncate(edited.strip_suffix(self.newline).unwrap_or(&edited).len());
        }
        edited
    }

    fn listings(&self, host: &str) -> impl DoubleEndedIterator<Item = (&Line<'a>, &HostLine)> {
        let lines = self.listed_at.get(host).into_iter().flatten().map(|at| &self.lines[*at]);
        lines.filter_map(|line| {
            if let Kind::Hosts(hosts) = &line.kind { Some((line, hosts)) } else { None }
        })
    }

    fn set_on_host(&self, host: &str, name: &str, value: &Value) -> Result<Splice, EditError> {
        let is_it = |assignment: &&Assignment| assignment.name == name;
        let defining =
            self.listings(host).rfind(|(_, hosts)| hosts.assignments.iter().any(|one| is_it(&one)));
        let fullest = || {
            self.listings(host)
                .max_by_key(|(_, hosts)| (!hosts.pattern.is_range, hosts.assignments.len()))
        };
        let (line, hosts) =
            defining.or_else(fullest).ok_or_else(|| EditError::NotListed(host.to_owned()))?;

        let plain = ini::write_value(value);
        let quoted = words::quote(&plain);
        Ok(if hosts.pattern.is_range {
            // A later line overrides the range for this one host.
            self.insert_below(line, &format!("{} {name}={quoted}", words::quote(host)))
        } else if let Some(old) = hosts.assignments.iter().rfind(is_it) {
            (old.value_span(), self.in_old_quotes(old, &plain).unwrap_or(quoted))
        } else {
            let end = hosts.assignments.last().map_or(hosts.pattern_span.end, |last| last.span.end);
            (end..end, format!(" {name}={quoted}"))
        })
    }

    fn set_on_group(&self, group: &str, name: &str, value: &Value) -> Splice {
        let old = self.lines.iter().rev().find_map(|line| match &line.kind {
            Kind::Variable(old) if line.group == group && old.name == name => Some(old),
            _ => None,
        });
        let plain = ini::write_value(value);
        let Some(old) = old else {
            return self.append(group, Section::Vars, &format!("{name}={plain}"));
        };
        let written = &self.text[old.value_span()];
        let comment = trailing_comment(written, &old.value);
        let new = value.as_str().and_then(|text| self.in_old_quotes(old, text));
        // Ansible strips a comment only after a Python literal. Otherwise it is part of the value.
        let new = new.unwrap_or(if comment.is_empty() { plain } else { literal::write(value) });
        (old.value_span(), new + comment)
    }

    fn in_old_quotes(&self, old: &Assignment, text: &str) -> Option<String> {
        let quote = self.text[old.value_span()].chars().next()?;
        let is_special = |c: char| c == quote || c == '\\' || c.is_control();
        (matches!(quote, '\'' | '"') && !text.contains(is_special))
            .then(|| format!("{quote}{text}{quote}"))
    }

    /// Renames or drops one host of a line, splitting the line if it is a range.
    fn replace_host(
        &self,
        line: &Line,
        hosts: &HostLine,
        host: &str,
        new: Option<&str>,
    ) -> Result<Splice, Flaw> {
        let parts = hosts.pattern.isolate(host);
        let parts = parts.ok_or_else(|| {
            Flaw::new(line.number, "this range cannot be split; list its hosts one by one")
        })?;
        let whole = self.whole(line);
        let indent = &self.text[whole.start..line.span.start];
        let rest = &self.text[hosts.pattern_span.end..whole.end];
        let patterns = parts.into_iter().filter_map(|part| {
            let is_host = Pattern::parse(&part).is_ok_and(|pattern| pattern.lists(host));
            if is_host { new.map(|new| part.replacen(host, new, 1)) } else { Some(part) }
        });
        let lines = patterns
            .map(|pattern| format!("{indent}{}{rest}", words::quote(&pattern)))
            .join(self.newline);
        let after = &self.text[whole.end..];
        let is_dropped = lines.is_empty() && after.starts_with(self.newline);
        Ok((whole.start..whole.end + if is_dropped { self.newline.len() } else { 0 }, lines))
    }

    /// Adds a line to the end of a section, and adds the section if it is missing.
    fn append(&self, group: &str, section: Section, new: &str) -> Splice {
        if let Some(last) =
            self.lines.iter().rfind(|line| line.group == group && line.section == section)
        {
            return self.insert_below(last, new);
        }
        let Self { text, newline, .. } = self;
        let gap = newline.repeat(match text.chars().last() {
            None => 0,
            Some('\n') => 1,
            Some(_) => 2,
        });
        let kind = if section == Section::Vars { ":vars" } else { "" };
        (text.len()..text.len(), format!("{gap}[{group}{kind}]{newline}{new}{newline}"))
    }

    fn insert_below(&self, line: &Line, new: &str) -> Splice {
        let whole = self.whole(line);
        let indent = &self.text[whole.start..line.span.start];
        (whole.end..whole.end, [self.newline, indent, new].concat())
    }

    /// The line with its blanks, without its newline.
    fn whole(&self, line: &Line) -> Range<usize> {
        let start = self.text[..line.span.start].rfind(['\r', '\n']).map_or(0, |at| at + 1);
        let length = self.text[start..].find(['\r', '\n']);
        start..length.map_or(self.text.len(), |length| start + length)
    }
}

/// The comment after a literal, with the blanks before it.
fn trailing_comment<'a>(written: &'a str, value: &Value) -> &'a str {
    let mut heads = written.match_indices('#').map(|(at, _)| written[..at].trim_end());
    let head = heads.find(|head| literal::parse(head).as_ref() == Some(value));
    head.map_or("", |head| &written[head.len()..])
}
