//! What a rule can ask about a variable. Every answer is yes, no, or unknown.

use std::{borrow::Cow, sync::OnceLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::whitelist;
use crate::{
    formats::inventory::{InventoryFacts, InventoryHost, Outline, Scope, Variable},
    model::{Cx, Need, Release},
};

/// As in a playbook, `groups.nfs` is the list of that group's hosts.
const GROUP_PREFIX: &str = "groups.";

/// An unset variable meets only the first four.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Unset,
    /// Unset, null or empty.
    Blank,
    NotEnabled,
    NotDisabled,
    Set,
    Filled,
    Enabled,
    Disabled,
    /// Enabled, like another of these.
    EnabledBeside(Vec<String>),
    OneOf(Vec<String>),
    NoneOf(Vec<String>),
    Number(f64),
    Matches(Pattern),
    /// Filled, and no match.
    Misses(Pattern),
    /// In characters, or in items.
    LongerThan(usize),
    LacksAKeyOf(Vec<String>),
    DiffersFrom(String),
    /// Does not contain the version in this other variable.
    LacksVersionOf(String),
    BehindRunning,
    BehindTarget,
    NotWhitelisted,
    // The rest see only an outline, so they may be asked of a secret.
    JsonText,
    OtherText,
    /// It and this other variable are not two lists of one length.
    UnpairedWith(String),
    HasItemShorterThan(usize),
    HasItemOfLengthNotIn(Vec<usize>),
}

/// Compiled only if some host has the variable.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    source: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    fn is_match(&self, text: &str) -> Option<bool> {
        Some(self.regex.get_or_init(|| Regex::new(&self.source).ok()).as_ref()?.is_match(text))
    }
}

/// The inventory as one host sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub cx: Cx<'a>,
    pub inventory: &'a InventoryFacts,
    pub host: &'a InventoryHost,
}

impl<'a> View<'a> {
    pub fn definition(self, name: &str) -> Option<Cow<'a, Variable>> {
        let Some(group) = name.strip_prefix(GROUP_PREFIX) else {
            return self.host.variable(name).map(Cow::Borrowed);
        };
        let members = || self.inventory.members(group);
        let listings = members().last().unwrap_or(self.host).listings();
        let listing = listings.iter().find(|it| it.group == group).or(listings.first())?;
        self.inventory.has_group(group).then(|| {
            Cow::Owned(Variable {
                value: Some(members().map(|host| host.name.as_str()).collect()),
                outline: None,
                at: listing.at.clone(),
                text: listing.text.clone(),
                scope: Scope::Group(group.to_owned()),
            })
        })
    }

    /// False where a vault may set it, or an older snapshot would not tell.
    pub fn surely_lacks(self, name: &str) -> bool {
        let is_collected = self.inventory.has_value_of(name) || self.inventory.has_outline_of(name);
        let is_readable = is_collected && self.inventory.vaulted_file(&self.host.name).is_none();
        self.definition(name).is_none() && (is_readable || name.starts_with(GROUP_PREFIX))
    }
}

impl Condition {
    /// What must be collected to ask this of the variable.
    pub fn needs(&'static self, name: &'static str) -> Vec<Need> {
        match self {
            _ if name.starts_with(GROUP_PREFIX) => Vec::new(),
            Self::Unset
            | Self::JsonText
            | Self::OtherText
            | Self::HasItemShorterThan(_)
            | Self::HasItemOfLengthNotIn(_) => vec![Need::Outline(name)],
            Self::Set if crate::formats::mask::is_secret_name(name) => vec![Need::Outline(name)],
            Self::UnpairedWith(other) => vec![Need::Outline(name), Need::Outline(other)],
            _ => self.peers().into_iter().chain([name]).map(Need::Variable).collect(),
        }
    }

    /// The other variables that it looks at.
    pub fn peers(&self) -> Vec<&str> {
        match self {
            Self::EnabledBeside(others) => others.iter().map(String::as_str).collect(),
            Self::DiffersFrom(other) | Self::LacksVersionOf(other) | Self::UnpairedWith(other) => {
                vec![other]
            }
            Self::NotWhitelisted => whitelist::VARIABLES.into(),
            _ => Vec::new(),
        }
    }

    /// `None` if that depends on something unknown.
    pub fn holds(&self, name: &str, view: View) -> Option<bool> {
        let takes_default = matches!(self, Self::Blank | Self::NotEnabled | Self::NotDisabled);
        let Some(variable) = view.definition(name) else {
            let holds = takes_default || matches!(self, Self::Unset);
            return (!holds || view.surely_lacks(name)).then_some(holds);
        };
        if variable.value == Some(Value::Null) || variable.outline == Some(Outline::Null) {
            return Some(takes_default || matches!(self, Self::Set));
        }
        self.holds_of(name, &variable, view)
    }

    fn holds_of(&self, name: &str, variable: &Variable, view: View) -> Option<bool> {
        let text = || variable.as_text();
        let text_of = |other| view.host.variable(other)?.as_text();
        let length = || {
            let items = variable.value.as_ref()?.as_array().map(Vec::len);
            items.or_else(|| Some(text()?.chars().count()))
        };
        let items = || variable.outline.as_ref()?.items();
        let lengths = || Some(items()?.iter().filter_map(|item| item.length));
        let is_behind = |release: Option<Release>| Some(variable.as_release()? < release?);
        Some(match self {
            Self::Unset => false,
            Self::Set => true,
            Self::Blank => length()? == 0,
            Self::Filled => length()? > 0,
            Self::Enabled | Self::NotDisabled => variable.as_bool()?,
            Self::Disabled | Self::NotEnabled => !variable.as_bool()?,
            Self::EnabledBeside(others) => {
                let mut others = others.iter().filter(|other| *other != name);
                variable.as_bool()? && others.any(|it| Self::Enabled.holds(it, view) == Some(true))
            }
            Self::OneOf(values) => values.contains(&text()?.into_owned()),
            Self::NoneOf(values) => !values.contains(&text()?.into_owned()),
            Self::Number(number) => variable.value.as_ref()?.as_f64() == Some(*number),
            Self::Matches(pattern) => pattern.is_match(&text()?)?,
            Self::Misses(pattern) => length()? > 0 && !pattern.is_match(&text()?)?,
            Self::LongerThan(most) => length()? > *most,
            Self::LacksAKeyOf(keys) => {
                let value = variable.structured()?;
                keys.iter().any(|key| value.get(key).is_none())
            }
            Self::DiffersFrom(other) => text()? != text_of(other)?,
            Self::LacksVersionOf(other) => {
                !text()?.contains(text_of(other)?.trim_start_matches('v'))
            }
            Self::BehindRunning => is_behind(view.cx.release())?,
            Self::BehindTarget => is_behind(view.cx.upgrade_to().filter(|it| it.major() == 3))?,
            Self::NotWhitelisted => whitelist::excludes(variable, view)?,
            Self::JsonText => *variable.outline.as_ref()? == Outline::Text { is_json: true },
            Self::OtherText => {
                *variable.outline.as_ref()? == Outline::Text { is_json: false }
                    && !view.inventory.is_in_doubt(name, variable)
            }
            Self::UnpairedWith(other) => {
                let other = view.host.variable(other)?.outline.as_ref()?.items();
                let own = variable.outline.as_ref()?.items();
                own.zip(other).is_none_or(|(own, other)| own.len() != other.len())
            }
            Self::HasItemShorterThan(least) => lengths()?.any(|length| length < *least),
            Self::HasItemOfLengthNotIn(allowed) => lengths()?.any(|it| !allowed.contains(&it)),
        })
    }
}
