//! The objects of one kind, and how many of them were read.

use std::{any::Any, collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{Kind, ObjectRef, Query, Scope};
use crate::model::Gap;

/// By namespace, then by name. The namespace of a cluster-scoped object is empty.
type Objects<K> = BTreeMap<String, BTreeMap<String, K>>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, bound = "K: Kind")]
pub struct Collection<K> {
    pub coverage: Coverage,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    objects: Objects<K>,
}

/// Whether a collection holds all of its kind, some, or none.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coverage {
    /// An object in one of these scopes is in the collection, is in `malformed`, or does not exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<Scope>,
    /// The scopes that were asked for, and not read or only partly read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<Unread>,
    /// Each object, or file of objects, that could not be parsed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub malformed: Vec<Unread>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Unread {
    pub scope: Scope,
    pub reason: String,
    /// False if the source never has these objects.
    pub failed: bool,
}

impl Coverage {
    pub fn has_read(&self, scope: &Scope) -> bool {
        self.read.iter().any(|read| read.contains(scope))
    }

    /// Why the scope was not read. A failure is the best reason, and then one for this very scope.
    pub(super) fn reason_for(&self, scope: &Scope) -> Option<&Unread> {
        let related =
            self.unread.iter().filter(|it| it.scope.contains(scope) || scope.contains(&it.scope));
        related.max_by_key(|it| (it.failed, it.scope == *scope))
    }

    pub(super) fn malformed_in(&self, scope: &Scope) -> impl Iterator<Item = &Unread> {
        self.malformed.iter().filter(|it| it.scope.overlaps(scope))
    }
}

impl Unread {
    pub(super) fn gap(&self, subject: String) -> Gap {
        Gap { failed: self.failed, ..Gap::left_out(subject, &self.reason) }
    }
}

impl<K> Default for Collection<K> {
    fn default() -> Self {
        Self { coverage: Coverage::default(), objects: Objects::new() }
    }
}

impl<K: Kind> Collection<K> {
    pub fn insert(&mut self, namespace: Option<&str>, name: &str, object: K) {
        let namespace = namespace.unwrap_or_default().to_owned();
        self.objects.entry(namespace).or_default().insert(name.to_owned(), object);
    }

    pub fn get_mut(&mut self, namespace: Option<&str>, name: &str) -> Option<&mut K> {
        self.objects.get_mut(namespace.unwrap_or_default())?.get_mut(name)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut K> {
        self.objects.values_mut().flat_map(BTreeMap::values_mut)
    }

    #[cfg(test)]
    pub fn retain(&mut self, mut keep: impl FnMut(&K) -> bool) {
        self.objects.values_mut().for_each(|named| named.retain(|_, object| keep(object)));
    }

    pub(in crate::model) fn get(&self, namespace: Option<&str>, name: &str) -> Option<&K> {
        self.objects.get(namespace.unwrap_or_default())?.get(name)
    }

    pub(in crate::model) fn iter(&self) -> impl Iterator<Item = &K> + Clone {
        self.objects.values().flat_map(BTreeMap::values)
    }

    pub(in crate::model) fn in_namespace<'a>(
        &'a self,
        namespace: &str,
    ) -> impl Iterator<Item = &'a K> + use<'a, K> {
        self.objects.get(namespace).into_iter().flat_map(BTreeMap::values)
    }

    fn names(&self) -> impl Iterator<Item = ObjectRef> {
        self.objects
            .iter()
            .flat_map(|(namespace, named)| named.keys().map(|name| name_of::<K>(namespace, name)))
    }

    /// Removes the objects that `newer` would hold if they still existed.
    fn remove_deleted(&mut self, newer: &Coverage) {
        let read: Vec<_> = newer.read.iter().map(|scope| (scope, scope.label_filter())).collect();
        for (namespace, named) in &mut self.objects {
            named.retain(|name, object| {
                let own = Scope::object(&name_of::<K>(namespace, name));
                let is_listed = read.iter().any(|(scope, selects)| {
                    scope.overlaps(&own) && object.labels().is_none_or(selects)
                });
                !is_listed || newer.malformed_in(&own).next().is_some()
            });
        }
    }
}

fn name_of<K: Kind>(namespace: &str, name: &str) -> ObjectRef {
    K::RESOURCE.object(Some(namespace).filter(|it| !it.is_empty()), name)
}

/// A [`Collection`] of any kind.
pub trait AnyCollection: Any + fmt::Debug + Send + Sync {
    fn coverage(&self) -> &Coverage;

    fn coverage_mut(&mut self) -> &mut Coverage;

    /// Parses and trims one object. The error is the path of the field that has the wrong type.
    fn add_json(&mut self, object: ObjectRef, json: &str) -> Result<(), String>;

    fn references(&self) -> Vec<Query>;

    fn object_names(&self) -> Vec<ObjectRef>;

    /// Takes in a later reading of the same kind. Where the two differ, the later one counts.
    fn merge(&mut self, newer: Box<dyn AnyCollection>);

    fn to_stored(&self) -> serde_json::Result<Value>;

    fn load_stored(&mut self, stored: &RawValue) -> serde_json::Result<()>;
}

impl<K: Kind> AnyCollection for Collection<K> {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn coverage_mut(&mut self) -> &mut Coverage {
        &mut self.coverage
    }

    fn add_json(&mut self, object: ObjectRef, json: &str) -> Result<(), String> {
        // Tracking the path is slow, so it is done only for an object that fails.
        let raw = serde_json::from_str(json).or_else(|_| {
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                .map_err(|error| error.path().to_string())
        })?;
        let (namespace, name) = (object.namespace.clone(), object.name.clone());
        if let Some(trimmed) = K::trim(object, raw) {
            self.insert(namespace.as_deref(), &name, trimmed);
        }
        Ok(())
    }

    fn references(&self) -> Vec<Query> {
        self.iter().flat_map(K::references).collect()
    }

    fn object_names(&self) -> Vec<ObjectRef> {
        self.names().collect()
    }

    fn merge(&mut self, newer: Box<dyn AnyCollection>) {
        let Ok(newer) = (newer as Box<dyn Any>).downcast::<Self>() else {
            unreachable!("a store keeps each collection under the id of its kind")
        };
        let Self { coverage, objects } = *newer;
        self.remove_deleted(&coverage);
        self.coverage.malformed.retain(|it| !coverage.has_read(&it.scope));
        for (namespace, named) in objects {
            self.objects.entry(namespace).or_default().extend(named);
        }
        self.coverage.read.extend(coverage.read);
        self.coverage.unread.extend(coverage.unread);
        self.coverage.malformed.extend(coverage.malformed);
    }

    fn to_stored(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }

    fn load_stored(&mut self, stored: &RawValue) -> serde_json::Result<()> {
        serde_json::from_str(stored.get()).map(|loaded| *self = loaded)
    }
}
