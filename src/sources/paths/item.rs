//! One file or bundle, with what was kept of it.

use std::path::{Path, PathBuf};

use super::sosreports::Unpacked;
use crate::{
    model::{Input, InputKind, LogFacts, Role},
    sources::saved::Saved,
};

pub struct Item {
    pub name: PathBuf,
    pub input: Input,
    pub content: Content,
    /// What saved objects show when they are read as a paste.
    pub faults: Option<LogFacts>,
}

pub enum Content {
    Nothing,
    Log(LogFacts),
    Inventory(String),
    Variables(String),
    Config(Role, String),
    Saved(Saved),
    Sosreport(Box<Unpacked>),
}

impl Item {
    pub fn read(name: &Path, content: Content) -> Self {
        let (kind, description) = match &content {
            Content::Nothing => (InputKind::Other, "it is empty"),
            Content::Log(_) => (InputKind::Log, "a log or a paste"),
            Content::Inventory(_) => (InputKind::Inventory, "an inventory"),
            Content::Variables(_) => (InputKind::Variables, "variables of the inventory"),
            Content::Config(Role::Master, _) => (InputKind::MasterConfig, "a master's config"),
            Content::Config(..) => (InputKind::NodeConfig, "a node's config"),
            Content::Sosreport(_) => (InputKind::Sosreport, "a sosreport"),
            Content::Saved(saved) => match saved.kind() {
                kind @ InputKind::Snapshot => (kind, "a snapshot"),
                kind @ InputKind::MustGather => (kind, "a must-gather (its logs are not opened)"),
                kind @ InputKind::Insights => {
                    (kind, "an Insights archive (its logs are not opened)")
                }
                kind => (kind, "saved output of oc"),
            },
        };
        let read = !matches!(content, Content::Nothing);
        let (path, description) = (name.display().to_string(), description.to_owned());
        let input = Input { path, kind, read, description, failed: false };
        Self { name: name.to_owned(), input, content, faults: None }
    }

    /// No check has a use for it.
    pub fn unread(name: &Path, kind: InputKind, reason: impl Into<String>) -> Self {
        let mut item = Self::read(name, Content::Nothing);
        (item.input.kind, item.input.description) = (kind, reason.into());
        item
    }

    /// It may hold something that a check needs.
    pub fn failed(name: &Path, reason: impl Into<String>) -> Self {
        let mut item = Self::unread(name, InputKind::Other, reason);
        item.input.failed = true;
        item
    }
}
