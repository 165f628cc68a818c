//! INI inventories: their lines with positions, and what those lines declare.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::{
    Location, SyntaxError,
    error::Flaw,
    literal,
    model::{Definition, Inventory, Spelling, check_listings},
    pattern::Pattern,
    words,
};
use crate::formats::mask;

/// A line that is neither blank nor a comment. Spans are byte offsets in the file.
pub struct Line<'a> {
    pub number: usize,
    /// Without surrounding blanks.
    pub span: Range<usize>,
    pub group: &'a str,
    pub section: Section,
    pub kind: Kind<'a>,
}

impl Line<'_> {
    pub fn assignments(&self) -> &[Assignment] {
        match &self.kind {
            Kind::Variable(assignment) => std::slice::from_ref(assignment),
            Kind::Hosts(hosts) => &hosts.assignments,
            Kind::Header | Kind::Child(_) => &[],
        }
    }

    /// A value, quoted if this kind of line needs that.
    pub fn spell(&self, value: String) -> String {
        if matches!(self.kind, Kind::Hosts(_)) { words::quote(&value) } else { value }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Hosts,
    Vars,
    Children,
}

pub enum Kind<'a> {
    Header,
    Hosts(HostLine),
    Variable(Assignment),
    Child(&'a str),
}

pub struct HostLine {
    pub pattern: Pattern,
    pub pattern_span: Range<usize>,
    pub assignments: Vec<Assignment>,
}

pub struct Assignment {
    pub name: String,
    pub value: Value,
    pub span: Range<usize>,
    value_start: usize,
    /// It is meant as a list or a dictionary, but Ansible reads it as text.
    pub is_doubtful: bool,
}

impl Assignment {
    pub fn value_span(&self) -> Range<usize> {
        self.value_start..self.span.end
    }

    fn new(name: &str, text: &str, span: Range<usize>, value_start: usize) -> Self {
        let literal = literal::parse(text);
        Self {
            name: name.to_owned(),
            is_doubtful: literal.is_none() && is_broken_collection(text),
            value: literal.unwrap_or_else(|| text.into()),
            span,
            value_start,
        }
    }
}

fn is_broken_collection(text: &str) -> bool {
    // An IPv6 address with a port, or a regular expression.
    let merely_starts_so =
        text.contains(']') && !text.ends_with(']') && !text.contains(['\'', '"']);
    text.starts_with(['[', '{'])
        && !merely_starts_so
        && !super::template::is_template(text)
        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
}

/// A value as it is written in a `:vars` section. A host line needs [`words::quote`] around that.
pub fn write_value(value: &Value) -> String {
    match value.as_str() {
        Some(text)
            if text == text.trim()
                && !text.contains(char::is_control)
                && literal::parse(text).is_none() =>
        {
            text.to_owned()
        }
        _ => literal::write(value),
    }
}

/// An assignment as it is written, or rebuilt with a mask if it holds a secret.
pub fn masked(name: &str, value: &Value, written: &str, on_host_line: bool) -> String {
    let hidden = mask::value(name, value);
    if hidden == *value && mask::line(written) == written {
        return written.to_owned();
    }
    let text = write_value(&hidden);
    format!("{name}={}", if on_host_line { words::quote(&text) } else { text })
}

pub fn parse(text: &str) -> Result<Vec<Line<'_>>, Flaw> {
    parse_with(text, Err)
}

/// Continues after a bad line if `on_flaw` allows it. Always stops at a bad section header.
pub fn parse_with(
    text: &str,
    mut on_flaw: impl FnMut(Flaw) -> Result<(), Flaw>,
) -> Result<Vec<Line<'_>>, Flaw> {
    if text.starts_with('\u{feff}') {
        let message =
            "Ansible takes the byte order mark for a host name; save the file as UTF-8 without one";
        return Err(Flaw::new(1, message));
    }
    let mut lines = Vec::new();
    let (mut group, mut section) = ("ungrouped", Section::Hosts);
    let (mut number, mut offset, mut expanded) = (1, 0, 0);
    for raw in text.split_inclusive(['\n', '\r']) {
        let content = raw.trim();
        let start = offset + raw.len() - raw.trim_start().len();
        if !content.is_empty() && !content.starts_with(['#', ';']) {
            let flaw = |message| Flaw::new(number, message);
            let kind = if let Some(header) = header(content).map_err(flaw)? {
                (group, section) = header;
                Some(Kind::Header)
            } else {
                let entry = entry(section, content, start).map(Some);
                entry.or_else(|message| on_flaw(flaw(message)).map(|()| None))?
            };
            if let Some(Kind::Hosts(line)) = &kind {
                expanded += line.pattern.hosts.len();
                check_listings(expanded).map_err(flaw)?;
            }
            let span = start..start + content.len();
            lines.extend(kind.map(|kind| Line { number, span, group, section, kind }));
        }
        offset += raw.len();
        number += usize::from(!(raw.ends_with('\r') && text[offset..].starts_with('\n')));
    }
    Ok(lines)
}

fn is_group_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c == ':' || c == ']' || c.is_whitespace())
}

fn header(line: &str) -> Result<Option<(&str, Section)>, String> {
    let Some((title, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) else {
        return Ok(None);
    };
    let (name, kind) = title.split_once(':').unwrap_or((title, "hosts"));
    if !is_group_name(name) || !(rest.is_empty() || rest.trim_start().starts_with('#')) {
        if line.ends_with(']') {
            return Err("write the section header as [group], [group:vars] or [group:children], without blanks".into());
        }
        return Ok(None);
    }
    let section = match kind {
        "hosts" => Section::Hosts,
        "vars" => Section::Vars,
        "children" => Section::Children,
        _ => {
            return Err(
                "unknown kind of section; write `vars` or `children` after the colon".into()
            );
        }
    };
    Ok(Some((name, section)))
}

fn entry(section: Section, line: &str, start: usize) -> Result<Kind<'_>, String> {
    match section {
        Section::Hosts => host_line(line, start).map(Kind::Hosts),
        Section::Vars => {
            let (name, value) = line.split_once('=').ok_or(if line.contains(':') {
                "a :vars section takes `name=value`; replace the colon with `=`"
            } else {
                "a :vars section takes `name=value`; keep each variable on one line"
            })?;
            let (value, end) = (value.trim(), start + line.len());
            Ok(Kind::Variable(Assignment::new(name.trim(), value, start..end, end - value.len())))
        }
        Section::Children => {
            let name = line.split('#').next().unwrap_or(line).trim_end();
            let child = is_group_name(name).then_some(Kind::Child(name));
            child.ok_or_else(|| {
                "a :children section takes one group name a line; move this elsewhere".into()
            })
        }
    }
}

fn host_line(line: &str, start: usize) -> Result<HostLine, String> {
    let in_file = |span: &Range<usize>| start + span.start..start + span.end;
    let words = words::split(line)?;
    let (first, rest) = words.split_first().ok_or("start the line with a host name")?;
    if first.text.ends_with(':') || first.text == "---" {
        return Err("this is YAML in a file that is read as INI; use one format, and name a YAML file *.yml".into());
    }
    let assignment = |word: &words::Word| {
        let (name, value) = word.text.split_once('=').ok_or(
            "only `name=value` may follow a host; quote a value with blanks, and put none around `=`",
        )?;
        let equals = line[word.span.clone()].find('=').unwrap_or_default();
        let span = in_file(&word.span);
        Ok(Assignment::new(name, value, span.clone(), span.start + equals + 1))
    };
    Ok(HostLine {
        pattern: Pattern::parse(&masked_host(&first.text))?,
        pattern_span: in_file(&first.span),
        assignments: rest.iter().map(assignment).collect::<Result<_, String>>()?,
    })
}

/// Ansible takes the first word of a wrapped host line for a host, even if it is `password=…`.
pub fn masked_host(word: &str) -> String {
    match word.split_once('=') {
        Some((name, _)) => mask::line(&format!("{name}={}", mask::MASK)),
        None if word.contains('@') => mask::shapes(word).into_owned(),
        None => word.to_owned(),
    }
}

/// A group that is used before any section defines it.
struct Undefined {
    flaw: Flaw,
    parents: Vec<usize>,
}

/// Adds a file to the inventory, and returns the first use of a group that nothing defines.
pub fn read(inventory: &mut Inventory, file: &Arc<str>, text: &str) -> Result<Option<Flaw>, Flaw> {
    let mut undefined: IndexMap<&str, Undefined> = IndexMap::new();
    for line in parse(text)? {
        let flaw = |message| Flaw::new(line.number, message);
        let mention = |name: &str| Undefined {
            flaw: flaw(format!(
                "group `{name}` is not defined; correct the name, or add a [{name}] section"
            )),
            parents: Vec::new(),
        };
        let is_new = !inventory.groups.contains_key(line.group);
        let group = inventory.add_group(line.group, file);
        let at = Location::new(file, line.number);
        match &line.kind {
            Kind::Header if line.section == Section::Vars => {
                if is_new {
                    undefined.entry(line.group).or_insert_with(|| mention(line.group));
                }
            }
            Kind::Header => {
                let waiting = undefined.shift_remove(line.group);
                for parent in waiting.into_iter().flat_map(|group| group.parents) {
                    inventory.add_child(parent, group).map_err(flaw)?;
                }
            }
            Kind::Child(name) => match inventory.groups.get_index_of(*name) {
                Some(child) => inventory.add_child(group, child).map_err(flaw)?,
                None => undefined.entry(name).or_insert_with(|| mention(name)).parents.push(group),
            },
            Kind::Variable(assignment) => {
                let definition = define(inventory, assignment, None, &at, text);
                inventory.set_variable(line.group, &assignment.name, definition).map_err(flaw)?;
            }
            Kind::Hosts(HostLine { pattern, assignments, .. }) => {
                let variable = |assignment: &Assignment| {
                    (
                        assignment.name.clone(),
                        define(inventory, assignment, Some(pattern), &at, text),
                    )
                };
                let variables = assignments.iter().map(variable).collect();
                inventory.add_hosts(group, pattern, &at, &variables).map_err(flaw)?;
            }
        }
    }
    Ok(undefined.into_values().next().map(|group| group.flaw))
}

fn define(
    inventory: &mut Inventory,
    assignment: &Assignment,
    pattern: Option<&Pattern>,
    at: &Location,
    text: &str,
) -> Arc<Definition> {
    let written = &text[assignment.span.clone()];
    if let Some(message) = doubt(assignment) {
        inventory.doubts.push(SyntaxError::new(at.clone(), message, written));
    }
    Arc::new(Definition {
        value: assignment.value.clone(),
        at: at.clone(),
        spelling: Some(Spelling {
            pattern: pattern.map(|pattern| pattern.text.clone()),
            assignment: written.to_owned(),
        }),
    })
}

fn doubt(assignment: &Assignment) -> Option<String> {
    let name = &assignment.name;
    let is_name = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if let Some(meant) = name.split_once(": ").map(|(word, _)| word.trim_end()).filter(is_name) {
        return Some(format!(
            "`{meant}` is not set, since Ansible takes all before the first `=` for the name; \
             replace the colon with `=`"
        ));
    }
    // On a wrapped line, what Ansible takes for the name is the rest of a value.
    let name = if is_name(&name.as_str()) { name } else { mask::MASK };
    assignment.is_doubtful.then(|| {
        format!(
            "`{name}` is neither a Python literal nor JSON, so Ansible takes it for plain text; \
             check its quotes and brackets, and write True and False with a capital"
        )
    })
}
