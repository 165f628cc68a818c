//! The objects that a rule reads: of any resource, cut down to the fields that the rule names.

use std::sync::{PoisonError, RwLock};

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use sha2::{Digest, Sha256};

use super::{Collection, Declaration, Gathered, KindId, ObjectRef, Resource, Scope};
use crate::{
    formats::{fields::Fields, mask},
    model::KINDS,
};

/// The view of each such kind starts with this.
pub(super) const VIEW_PREFIX: &str = "rule-";
/// Their values are file contents, or a copy of the whole object.
const NEVER_KEPT: [&str; 5] = [
    "binaryData",
    "contents",
    "kubectl.kubernetes.io/last-applied-configuration",
    "managedFields",
    "stringData",
];

/// Rules are loaded once, before any source is read, so this only grows.
static DECLARED: RwLock<Vec<&'static Declaration>> = RwLock::new(Vec::new());

/// What a rule asks for.
#[derive(Debug, Serialize)]
pub struct DocumentKind {
    pub namespace: Option<String>,
    pub fields: Fields,
    /// A server that lacks the resource has not been asked in the right way, as with a wrong plural.
    pub must_be_served: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    api_version: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
    /// As text, which takes a fraction of a parsed value's memory.
    json: Box<RawValue>,
}

impl Document {
    pub(super) fn new(object: ObjectRef, json: &str, fields: &Fields) -> Result<Self, String> {
        let mut value = fields.keep(serde_json::from_str(json).map_err(|_| String::new())?)?;
        hide_contents(&mut value);
        let json = serde_json::value::to_raw_value(&mask::value("", &value));
        let ObjectRef { api_version, namespace, name, .. } = object;
        Ok(Self { api_version, namespace, name, json: json.map_err(|_| String::new())? })
    }

    pub fn object(&self, kind: KindId) -> ObjectRef {
        kind.resource.object(self.namespace.as_deref(), &self.name).in_version(&self.api_version)
    }

    pub fn is_in(&self, namespace: &str) -> bool {
        self.namespace.as_deref() == Some(namespace)
    }

    /// What may be a secret is [`mask::MASK`].
    pub fn value(&self) -> Value {
        serde_json::from_str(self.json.get()).unwrap_or_default()
    }
}

/// Environments and files are hidden whatever their names say. So is the value after a secret's flag.
fn hide_contents(value: &mut Value) {
    match value {
        Value::Array(items) => {
            let mut is_owed = false;
            for item in items {
                let is_secret_flag = item.as_str().is_some_and(|it| {
                    it.starts_with('-')
                        && !it.contains('=')
                        && (matches!(it, "-p" | "-w") || mask::is_secret_name(it))
                });
                if std::mem::replace(&mut is_owed, is_secret_flag) {
                    *item = mask::MASK.into();
                }
                hide_contents(item);
            }
        }
        Value::Object(entries) => {
            for (key, value) in entries {
                let hidden = match (key.as_str(), &mut *value) {
                    ("env", Value::Array(all)) => {
                        all.iter_mut().filter_map(value_of_variable).collect()
                    }
                    ("env", Value::Object(all)) => all.values_mut().collect(),
                    (key, value) => Vec::from_iter(NEVER_KEPT.contains(&key).then_some(value)),
                };
                hidden.into_iter().for_each(|it| *it = mask::MASK.into());
                hide_contents(value);
            }
        }
        _ => {}
    }
}

/// Of an item of `env`: a map with a name and a value, or `NAME=VALUE`.
fn value_of_variable(item: &mut Value) -> Option<&mut Value> {
    if item.is_object() { item.get_mut("value") } else { Some(item) }
}

impl Declaration {
    /// The built-in kinds, and then those of the rules.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        KINDS.iter().chain(DECLARED.read().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// From now on every source can read these documents. Rules that ask for the same share a kind.
    pub fn of_documents(resource: Resource, major: Option<u16>, kind: DocumentKind) -> KindId {
        let identity = serde_json::json!([format!("{resource:?}"), major, kind]).to_string();
        let view = format!("{VIEW_PREFIX}{}", hex::encode(&Sha256::digest(identity)[..6]));
        let mut declared = DECLARED.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = declared.iter().find(|it| it.id.view == Some(&view)) {
            return known.id;
        }
        let lists_all = |it: &&Self| it.scopes() == [Scope::everything()];
        let built_in = KINDS.iter().filter(|it| *it.id.resource == resource).find(lists_all);
        let declaration = Box::leak(Box::new(Self {
            id: KindId { resource: Box::leak(resource.into()), view: Some(view.leak()) },
            subject: None,
            major,
            gathered: built_in.map_or(Gathered::Partly, |it| it.gathered),
            has_nothing_in: |_, _| false,
            scopes: Vec::new,
            documents: Some(Box::leak(kind.into())),
            new_collection: || Box::new(Collection::<Document>::default()),
        }));
        declared.push(declaration);
        declaration.id
    }
}
