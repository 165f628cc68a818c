//! What a rule sees of the inventory: `vars`, `outlines` and `groups`, as one host has them.

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Place,
    cel::{Data, Entry, Evaluator, Expression, Names, has_mask},
};
use crate::{
    engine::Evidence,
    formats::{
        fields::{EACH, Fields},
        inventory::{InventoryFacts, InventoryHost, Outline, Variable},
    },
    model::Need,
};

/// Those whose fields a rule has to name, so that it is known what to collect.
const MAPS: [&str; 3] = ["vars", "outlines", "groups"];
pub const VARIABLES: [&str; 4] = [MAPS[0], MAPS[1], MAPS[2], "groupNames"];

/// What must be collected for a rule that reads these fields.
pub fn needs(reads: &Fields) -> Result<Vec<Need>> {
    for map in MAPS {
        ensure!(
            reads.get(map).is_none_or(|it| it.get(EACH).is_none()),
            "only what a rule names is collected of an inventory; write `{map}.NAME`"
        );
    }
    let leak = |name: &str| &*name.to_owned().leak();
    let variables = named(reads, "vars").map(|(name, fields)| match *fields == Fields::PRESENCE {
        true => Need::Outline(leak(name)),
        false => Need::Variable(leak(name)),
    });
    let mut needs = variables.collect_vec();
    needs.extend(named(reads, "outlines").map(|(name, _)| Need::Outline(leak(name))));
    if needs.is_empty() && VARIABLES.iter().any(|name| reads.get(name).is_some()) {
        needs.push(Need::InventoryText);
    }
    Ok(needs)
}

fn named<'a>(reads: &'a Fields, map: &str) -> impl Iterator<Item = (&'a str, &'a Fields)> {
    reads.get(map).into_iter().flat_map(Fields::named)
}

/// The inventory as one host sees it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub inventory: &'a InventoryFacts,
    pub host: &'a InventoryHost,
}

impl<'a> View<'a> {
    /// The values of [`VARIABLES`], with only the fields that are read.
    pub fn variables(self, reads: &Fields) -> Vec<(&'static str, Data)> {
        let record = |map, entry: fn(Self, &str) -> Entry| {
            (map, Data::record(named(reads, map).map(|(name, _)| (name, entry(self, name)))))
        };
        let names = reads.get("groupNames").map(|_| json!(self.host.groups()));
        vec![
            record("vars", Self::value),
            record("outlines", Self::outline),
            record("groups", Self::members),
            ("groupNames", (&names.unwrap_or_default()).into()),
        ]
    }

    /// The lines that define what is read.
    pub fn evidence(self, reads: &Fields) -> Vec<Evidence> {
        let variables = named(reads, "vars").chain(named(reads, "outlines"));
        let variables = variables.filter_map(|(name, _)| self.host.variable(name));
        let groups = named(reads, "groups").filter_map(|(name, _)| self.group(name));
        variables.map(Evidence::from).chain(groups).collect()
    }

    fn value(self, name: &str) -> Entry {
        self.entry(name, |variable| {
            let is_null = variable.outline == Some(Outline::Null);
            variable.value.clone().or(is_null.then_some(Value::Null)).filter(|it| !has_mask(it))
        })
    }

    fn outline(self, name: &str) -> Entry {
        self.entry(name, |variable| {
            let (outline, is_misread) =
                (variable.outline.as_ref()?, self.inventory.is_in_doubt(name, variable));
            let items = outline.items().unwrap_or_default();
            Some(json!({
                "type": match outline {
                    Outline::Null => "null",
                    Outline::Text { is_json: true } => "json",
                    Outline::Text { is_json: false } => "text",
                    Outline::List(_) => "list",
                    Outline::Other => "other",
                },
                "items": items.len(),
                "lengths": items.iter().filter_map(|item| item.length).collect_vec(),
                "isMisread": is_misread,
            }))
        })
    }

    fn entry(self, name: &str, value_of: impl Fn(&Variable) -> Option<Value>) -> Entry {
        let is_collected = self.inventory.has_value_of(name) || self.inventory.has_outline_of(name);
        match (self.host.variable(name).map(value_of), self.inventory.vaulted_file(&self.host.name))
        {
            (Some(Some(value)), _) => Entry::Known((&value).into()),
            (Some(None), _) => Entry::Hidden(format!(
                "the value of {name} is a secret, or needs a lookup, a vault or another variable"
            )),
            (None, _) if !is_collected => Entry::Unknown(None),
            (None, Some(file)) => {
                Entry::Unknown(Some(format!("{file} is encrypted, and may set {name}")))
            }
            (None, None) => Entry::Unset,
        }
    }

    fn members(self, group: &str) -> Entry {
        let names = self.inventory.members(group).map(|host| host.name.as_str().into());
        if self.inventory.has_group(group) { Entry::Known(Data::list(names)) } else { Entry::Unset }
    }

    /// The line of the group's last host stands for the group.
    fn group(self, group: &str) -> Option<Evidence> {
        let host = self.inventory.members(group).last().unwrap_or(self.host);
        Evidence::listing(host, group).filter(|_| self.inventory.has_group(group))
    }
}

/// A condition on each of some variables, for a check that makes its findings itself.
pub struct VariableCondition {
    when: Expression,
    pub needs: Vec<Need>,
}

impl VariableCondition {
    pub fn built_in(when: &str, variables: &[String]) -> Result<Self> {
        let place = Place::new(when, "");
        let when = Expression::compile(when, place, &Names::of_variables(variables))?;
        Ok(Self { needs: needs(&when.reads)?, when })
    }

    pub fn surely_holds(&self, evaluator: &Evaluator, name: &str, view: View) -> bool {
        let variables = view.variables(&self.when.reads).into_iter();
        evaluator.scope(variables.chain([("name", name.into())])).holds(&self.when) == Ok(true)
    }

    /// The lines that make it hold of this variable.
    pub fn evidence(&self, name: &str, views: &[View]) -> Vec<Evidence> {
        let reads = self.when.reads_with(&Names::of_variables(&[name.to_owned()]));
        let reads = reads.unwrap_or_default();
        views.iter().flat_map(|view| view.evidence(&reads)).collect()
    }
}
