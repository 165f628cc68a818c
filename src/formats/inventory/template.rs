//! Resolves Jinja in values, as far as the inventory alone can.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value as Jinja};
use serde_json::Value;

use super::{
    literal,
    model::{self, ALL, Inventory, Layer},
};
use crate::formats::{mask, yaml};

const FUEL: u64 = 50_000;
const MAX_DEPTH: usize = 20;
/// References followed for one variable.
const MAX_REFERENCES: usize = 1000;
/// minijinja's compiler recurses once for each operator in a chain.
const MAX_SOURCE: usize = 4 << 10;
const MAX_OUTPUT: usize = 1 << 20;

pub fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

/// Whether the value is the same for every host, and known.
pub fn is_constant(value: &Value) -> bool {
    match value {
        Value::String(text) => !is_template(text),
        Value::Array(items) => items.iter().all(is_constant),
        Value::Object(entries) => {
            !entries.contains_key(yaml::VAULT_KEY) && entries.values().all(is_constant)
        }
        _ => true,
    }
}

/// Whether a template may use secrets. If it does, masking by variable name cannot find them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Use,
    Withhold,
}

/// Whose variables a template sees.
pub struct Viewpoint<'a> {
    pub host: Option<usize>,
    pub layers: Vec<Layer<'a>>,
}

pub struct Resolver<'a> {
    inventory: &'a Inventory,
    secrets: Secrets,
    environment: Environment<'a>,
    /// The names that each compiled template refers to.
    references: HashMap<&'a str, Rc<[String]>>,
    groups: Option<Jinja>,
    budget: usize,
}

impl<'a> Resolver<'a> {
    pub fn new(inventory: &'a Inventory, secrets: Secrets) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| minijinja::AutoEscape::None);
        environment.set_fuel(Some(FUEL));
        environment.add_filter("bool", |value: Jinja| {
            ["true", "yes", "on", "1"].contains(&value.to_string().to_lowercase().as_str())
        });
        Self {
            inventory,
            secrets,
            environment,
            references: HashMap::new(),
            groups: None,
            budget: 0,
        }
    }

    /// `None` if any part needs a lookup, a vault, or a name that the inventory does not define.
    pub fn resolve(&mut self, view: &Viewpoint<'a>, value: &'a Value) -> Option<Value> {
        self.budget = MAX_REFERENCES;
        self.value(view, value, 0)
    }

    fn value(&mut self, view: &Viewpoint<'a>, value: &'a Value, depth: usize) -> Option<Value> {
        match value {
            Value::String(text) if is_template(text) => self.template(view, text, depth),
            Value::Array(items) => items.iter().map(|item| self.value(view, item, depth)).collect(),
            Value::Object(entries) if entries.contains_key(yaml::VAULT_KEY) => None,
            Value::Object(entries) => entries
                .iter()
                .map(|(key, value)| Some((key, self.value(view, value, depth)?)))
                .collect(),
            _ => Some(value.clone()),
        }
    }

    fn template(&mut self, view: &Viewpoint<'a>, text: &'a str, depth: usize) -> Option<Value> {
        let names = self.compile(text)?;
        let inner = text.strip_prefix("{{").and_then(|text| text.strip_suffix("}}"));
        if let [name] = &names[..]
            && inner.is_some_and(|inner| inner.trim() == name)
        {
            // A bare reference keeps its type.
            return serde_json::to_value(self.reference(view, name, depth)?).ok();
        }
        let context = names
            .iter()
            .map(|name| Some((name.as_str(), self.reference(view, name, depth)?)))
            .collect::<Option<Vec<_>>>()?;
        let template = self.environment.get_template(text).ok()?;
        let output = template.render(Jinja::from_pairs(context)).ok();
        let output = output.filter(|output| output.len() <= MAX_OUTPUT)?;
        let is_typed = output.starts_with(['[', '{']) || output == "True" || output == "False";
        let typed = is_typed.then(|| literal::parse(&output)).flatten();
        Some(typed.unwrap_or_else(|| output.into()))
    }

    fn compile(&mut self, text: &'a str) -> Option<Rc<[String]>> {
        if text.len() <= MAX_SOURCE && !self.references.contains_key(text) {
            self.environment.add_template(text, text).ok()?;
            let names = self.environment.get_template(text).ok()?.undeclared_variables(false);
            self.references.insert(text, names.into_iter().collect());
        }
        self.references.get(text).cloned()
    }

    fn reference(&mut self, view: &Viewpoint<'a>, name: &str, depth: usize) -> Option<Jinja> {
        self.budget = self.budget.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let Some((_, definition)) = model::find(&view.layers, name) else {
            return self.magic(view.host, name);
        };
        let value = self.value(view, &definition.value, depth + 1)?;
        match self.secrets {
            Secrets::Use => Some(Serde(value).into()),
            Secrets::Withhold if mask::is_secret_name(name) => None,
            Secrets::Withhold => Some(Serde(mask::value(name, &value)).into()),
        }
    }

    /// The variables that Ansible defines by itself.
    fn magic(&mut self, host: Option<usize>, name: &str) -> Option<Jinja> {
        let inventory = self.inventory;
        if name == "groups" {
            return Some(self.groups.get_or_insert_with(|| members_by_group(inventory)).clone());
        }
        let (host_name, host) = inventory.hosts.get_index(host?)?;
        let file = &*host.listings.first()?.at.file;
        Some(match name {
            "inventory_hostname" => host_name.as_str().into(),
            "inventory_hostname_short" => host_name.split('.').next()?.into(),
            "inventory_file" => file.into(),
            "inventory_dir" => Path::new(file).parent()?.to_str()?.into(),
            "group_names" => {
                let groups =
                    inventory.lineage(&host.groups).into_iter().filter(|&group| group != ALL);
                let mut names: Vec<_> = groups.map(|group| inventory.group_name(group)).collect();
                names.sort_unstable();
                Serde(names).into()
            }
            _ => return None,
        })
    }
}

fn members_by_group(inventory: &Inventory) -> Jinja {
    let names = |group| inventory.members(group).into_iter().map(|host| inventory.host_name(host));
    let groups = inventory.groups.keys().enumerate();
    let members: BTreeMap<_, Vec<_>> =
        groups.map(|(index, name)| (name, names(index).collect())).collect();
    Serde(members).into()
}
