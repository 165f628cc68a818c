//! Node groups as the inventory defines them, or as the installer does by default.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    formats::{
        inventory::{InventoryFacts, InventoryHost, Variable},
        mask,
    },
    model::{Cx, Labels, NODE_GROUP_VARIABLE, ROLE_LABEL_PREFIX, Runtime, parse_labels},
};

pub const GROUPS_VARIABLE: &str = "openshift_node_groups";
pub const USE_CRIO: &str = "openshift_use_crio";

const CRIO_SOCKET: &str = "/var/run/crio/crio.sock";
const CRIO_LABEL: &str = "runtime=cri-o";
const DEFAULT_ROLES: [(&str, &[&str]); 5] = [
    ("master", &["master"]),
    ("infra", &["infra"]),
    ("compute", &["compute"]),
    ("master-infra", &["master", "infra"]),
    ("all-in-one", &["master", "infra", "compute"]),
];

/// The `kubeletArguments` that make a kubelet use CRI-O.
pub fn crio_arguments() -> [(&'static str, Value); 4] {
    [
        ("container-runtime", "remote"),
        ("container-runtime-endpoint", CRIO_SOCKET),
        ("image-service-endpoint", CRIO_SOCKET),
        ("runtime-request-timeout", "10m"),
    ]
    .map(|(name, value)| (name, json!([value])))
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupDefinition {
    pub name: String,
    labels: Vec<String>,
    edits: Vec<Value>,
}

impl GroupDefinition {
    fn parse(entry: &Value) -> Option<Self> {
        let list = |key| entry[key].as_array().cloned().unwrap_or_default();
        let labels = list("labels").iter().filter_map(Value::as_str).map(str::to_owned).collect();
        Some(Self { name: entry["name"].as_str()?.to_owned(), labels, edits: list("edits") })
    }

    pub fn to_json(&self) -> Value {
        json!({ "name": self.name, "labels": self.labels, "edits": self.edits })
    }

    pub fn labels(&self) -> Labels {
        self.labels.iter().flat_map(|label| parse_labels(label)).collect()
    }

    pub fn roles(&self) -> BTreeSet<&str> {
        self.labels
            .iter()
            .filter_map(|label| label.strip_prefix(ROLE_LABEL_PREFIX)?.strip_suffix("=true"))
            .collect()
    }

    /// By its edits: a name that ends in `-crio` proves nothing.
    pub fn runtime(&self) -> Runtime {
        let is_remote = |edit: &Value| {
            edit["key"] == "kubeletArguments.container-runtime" && edit["value"][0] == "remote"
        };
        if self.edits.iter().any(is_remote) { Runtime::Crio } else { Runtime::Docker }
    }

    /// The same group for another runtime.
    pub fn twin(&self, name: &str, runtime: Runtime) -> Self {
        let arguments = crio_arguments().map(
            |(name, value)| json!({ "key": format!("kubeletArguments.{name}"), "value": value }),
        );
        let mut twin = Self { name: name.to_owned(), ..self.clone() };
        twin.labels.retain(|label| label != CRIO_LABEL);
        twin.edits.retain(|edit| !arguments.iter().any(|argument| argument["key"] == edit["key"]));
        if runtime == Runtime::Crio {
            twin.labels.push(CRIO_LABEL.to_owned());
            twin.edits.extend(arguments);
        }
        twin
    }

    /// The same group with more labels, which win over its own.
    pub fn with_labels(&self, name: &str, more: &Labels) -> Self {
        let mut labels = self.labels();
        labels.extend(more.clone());
        let labels = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        Self { name: name.to_owned(), labels, edits: self.edits.clone() }
    }

    /// Whether the two differ in nothing but their names and runtimes.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let (own, other) = (self.twin("", Runtime::Docker), other.twin("", Runtime::Docker));
        own.labels() == other.labels() && own.edits == other.edits
    }
}

pub struct GroupDefinitions<'a> {
    pub groups: Vec<GroupDefinition>,
    /// Where the inventory replaces the installer's defaults, if it does.
    pub variable: Option<&'a Variable>,
}

impl<'a> GroupDefinitions<'a> {
    /// `None` where the definitions cannot be known, as behind a lookup or in a vault.
    pub fn of(cx: Cx<'a>) -> Option<Self> {
        let inventory = cx.inventory().ok()?;
        let Some(variable) = cx.cluster_definition(GROUPS_VARIABLE) else {
            let may_be_vaulted = inventory
                .members("masters")
                .next()
                .is_some_and(|master| inventory.vaulted_file(&master.name).is_some());
            return (!may_be_vaulted).then(|| Self { groups: default_groups(), variable: None });
        };
        // Ansible leaves JSON with `true` in it as text, and the installer parses that.
        let parsed: Option<Value> =
            variable.as_str().and_then(|text| serde_json::from_str(text).ok());
        let entries = parsed.as_ref().or(variable.value.as_ref())?.as_array()?;
        Some(Self {
            groups: entries.iter().filter_map(GroupDefinition::parse).collect(),
            variable: Some(variable),
        })
    }

    pub fn get(&self, name: &str) -> Option<&GroupDefinition> {
        self.groups.iter().find(|group| group.name == name)
    }
}

pub fn default_groups() -> Vec<GroupDefinition> {
    let plain = DEFAULT_ROLES.map(|(name, roles)| GroupDefinition {
        name: format!("node-config-{name}"),
        labels: roles.iter().map(|role| format!("{ROLE_LABEL_PREFIX}{role}=true")).collect(),
        edits: Vec::new(),
    });
    let twins =
        plain.each_ref().map(|group| group.twin(&format!("{}-crio", group.name), Runtime::Crio));
    [plain, twins].concat()
}

pub fn node_members(inventory: &InventoryFacts) -> impl Iterator<Item = &InventoryHost> {
    inventory.members("nodes").chain(inventory.members("new_nodes")).unique_by(|host| &host.name)
}

/// The host's node group: empty if it has none, and `None` if that cannot be known.
pub fn group_name(inventory: &InventoryFacts, host: &InventoryHost) -> Option<String> {
    match host.variable(NODE_GROUP_VARIABLE) {
        None => inventory.vaulted_file(&host.name).is_none().then(String::new),
        Some(variable) => match variable.value.as_ref()? {
            Value::Null => Some(String::new()),
            Value::String(name) => Some(name.clone()),
            other => Some(other.to_string()),
        },
    }
}

/// A switch that is off by default. `None` if its value cannot be known.
pub fn flag(inventory: &InventoryFacts, host: &InventoryHost, name: &str) -> Option<bool> {
    host.variable(name).map_or_else(
        || inventory.vaulted_file(&host.name).is_none().then_some(false),
        Variable::as_bool,
    )
}

/// `None` unless the value is a known dictionary of plain values.
pub fn labels_in(variable: &Variable) -> Option<Labels> {
    let label = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_plain = !value.is_array() && !value.is_object() && !mask::is_masked(&text);
        is_plain.then(|| (key.clone(), text))
    };
    variable.structured()?.as_object()?.iter().map(label).collect()
}
