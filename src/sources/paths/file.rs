//! Reads one file that is no archive. A log is streamed, and anything else is held in memory.

use std::{
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{
    ReadLog,
    item::{Content, Item},
    limits::{Limits, MAX_DOCUMENT},
    sniff::{self, Look},
};
use crate::{
    formats::inventory::is_variables_file,
    model::InputKind,
    sources::{
        bundle::objects,
        input::{read_at_most, read_snapshot, unreadable},
        oc_output::OcOutput,
        saved::Saved,
        snapshot,
    },
};

/// An example inventory begins with 50 KiB of comments.
const HEAD: u64 = 256 << 10;

pub fn snapshot(name: &Path, stream: &mut dyn Read, limits: &Limits) -> Result<Item> {
    let text = read_snapshot(stream, 0)?;
    limits.hold(text.len() as u64)?;
    let facts = Box::new(snapshot::load(&text, name)?);
    Ok(Item::read(name, Content::Saved(Saved::Snapshot(facts))))
}

pub fn read(
    name: &Path,
    stream: &mut dyn Read,
    read_log: ReadLog,
    limits: &Limits,
) -> Result<Item> {
    let mut head = Vec::new();
    stream.take(HEAD).read_to_end(&mut head).map_err(unreadable)?;
    let look = sniff::look(name, &head, (head.len() as u64) < HEAD);
    let stream = &mut Cursor::new(head).chain(stream);
    let log = |stream: &mut dyn Read| {
        anyhow::Ok(Item::read(name, Content::Log(read_log(&name.to_string_lossy(), stream)?)))
    };
    let content = match look {
        Look::Unread(kind, reason) if kind != InputKind::OtherConfig => {
            return Ok(Item::unread(name, kind, reason));
        }
        _ if is_variables_file(name) => Content::Variables(text(stream, limits)?),
        Look::Unread(kind, reason) => return Ok(Item::unread(name, kind, reason)),
        Look::Log => return log(stream),
        Look::Inventory => Content::Inventory(text(stream, limits)?),
        Look::Config(role) => Content::Config(role, without_mark(text(stream, limits)?)),
        Look::Document => {
            let text = without_mark(text(stream, limits)?);
            return document(name, text, |text| log(&mut text.as_bytes()));
        }
    };
    Ok(Item::read(name, content))
}

/// JSON, or YAML that begins as an API object does.
fn document(name: &Path, text: String, log: impl Fn(&str) -> Result<Item>) -> Result<Item> {
    if let Some(output) = OcOutput::of_text(name, &text)? {
        let mut item = Item::read(name, Content::Saved(Saved::bundle(name, output)));
        if text.len() as u64 <= HEAD
            && has_only_unjudged_kinds(&text)
            && let Content::Log(log) = log(&text)?.content
        {
            item.faults = Some(log).filter(|it| !it.hits.is_empty());
        }
        return Ok(item);
    }
    let Ok(document) = objects::parse(&text) else {
        let mut item = log(&text)?;
        if !sniff::is_paste(&text) {
            item.input.description =
                "JSON or YAML that is cut short or damaged, so it was read only as a log".into();
            item.input.failed = true;
        }
        return Ok(item);
    };
    if is_inventory(&document) {
        return Ok(Item::read(name, Content::Inventory(text)));
    }
    let is_of_api = document["kind"] == "List" || document["metadata"]["name"].is_string();
    let has_secret = objects::items_of(document).iter().any(|it| it["kind"] == "Secret");
    Ok(match is_of_api {
        _ if has_secret => Item::unread(name, InputKind::OcOutput, "Secrets, which are never read"),
        // Such as events, or the result of an Ansible task.
        _ if sniff::mentions_failure(&text) => log(&text)?,
        true => Item::unread(name, InputKind::OcOutput, "it has no API object that a check reads"),
        false => Item::unread(name, InputKind::OtherConfig, sniff::OTHER_CONFIG),
    })
}

/// The checks judge the conditions of these kinds, with grace periods that a paste lacks.
fn has_only_unjudged_kinds(text: &str) -> bool {
    let judged = ["ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node"];
    let items = objects::parse(text).map(objects::items_of).unwrap_or_default();
    items.iter().all(|it| judged.iter().all(|kind| it["kind"] != *kind))
}

fn is_inventory(document: &Value) -> bool {
    let has_members =
        |group: &str| ["hosts", "children"].iter().any(|key| document[group][key].is_object());
    ["all", "OSEv3", "masters", "nodes"].into_iter().any(has_members)
}

/// It keeps a UTF-8 byte-order mark, because Ansible would meet that too.
pub fn text(stream: &mut dyn Read, limits: &Limits) -> Result<String> {
    let bytes = read_at_most(stream, MAX_DOCUMENT)?.context(
        "it is no log, and is larger than 64 MiB; pass it with --from, or with --log if it is one",
    )?;
    limits.hold(bytes.len() as u64)?;
    let encoding = encoding_rs::Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    Ok(match encoding.filter(|it| *it != encoding_rs::UTF_8) {
        Some(utf_16) => utf_16.decode(&bytes).0.into_owned(),
        None => String::from_utf8_lossy(&bytes).into_owned(),
    })
}

fn without_mark(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    text
}
