//! The states of the OpenShift 4 lab, for the tests that use them without a server.

use std::{collections::BTreeMap, fs};

use serde::Deserialize;
use serde_json::Value;

pub const STATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/four");

/// By `kind/name`.
pub type Objects = BTreeMap<String, Value>;

/// An entry of `fixes.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabFix {
    pub id: String,
    pub fault: String,
    /// A key of [`Objects`].
    pub changes: String,
    pub upgrade_to: Option<String>,
}

impl LabFix {
    pub fn all() -> Vec<Self> {
        serde_yaml::from_str(&fs::read_to_string(format!("{STATES}/fixes.yaml")).unwrap()).unwrap()
    }

    /// What the operator writes once the fix has changed its input. `None` if the fix waits for nothing.
    pub fn reaction(&self) -> Option<Vec<Value>> {
        let name = format!("reactions/{}", self.id);
        fs::exists(format!("{STATES}/{name}.yaml")).unwrap().then(|| documents(&name))
    }
}

fn documents(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(format!("{STATES}/{name}.yaml")).unwrap();
    serde_yaml::Deserializer::from_str(&text).map(|it| Value::deserialize(it).unwrap()).collect()
}

/// The healthy cluster with these faults merged in.
pub fn objects_with(faults: &[impl AsRef<str>]) -> Objects {
    let faults = faults.iter().flat_map(|fault| documents(&format!("faults/{}", fault.as_ref())));
    let mut objects = Objects::new();
    merge(&mut objects, documents("healthy").into_iter().chain(faults));
    objects
}

/// As `lab4 merge` does it.
pub fn merge(objects: &mut Objects, changes: impl IntoIterator<Item = Value>) {
    for change in changes {
        let key = format!("{}/{}", kind_of(&change), name_of(&change));
        match is_gone(&change) {
            true => drop(objects.remove(&key)),
            false => json_patch::merge(objects.entry(key).or_default(), &change),
        }
    }
}

pub fn is_gone(change: &Value) -> bool {
    change["metadata"]["labels"].get("lab/gone").is_some()
}

pub fn kind_of(object: &Value) -> String {
    object["kind"].as_str().unwrap().to_lowercase()
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}
