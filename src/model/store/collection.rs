//! The objects of one kind, and how many of them were read.

use std::{any::Any, collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::{Declaration, Document, Kind, ObjectRef, Query, Resource, Scope};
use crate::{
    formats::fields::Fields,
    model::{Gap, Labels},
};

/// By namespace, then by name. The namespace of a cluster-scoped object is empty.
type Objects<K> = BTreeMap<String, BTreeMap<String, K>>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(default, bound = "K: Stored")]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

impl<K: Stored> Collection<K> {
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

    /// Removes the objects that `newer` would hold if they still existed.
    fn remove_deleted(&mut self, newer: &Coverage) {
        let read: Vec<_> = newer.read.iter().map(|scope| (scope, scope.label_filter())).collect();
        for (namespace, named) in &mut self.objects {
            named.retain(|name, object| {
                let namespace = Some(namespace.clone()).filter(|it| !it.is_empty());
                let own = Scope { namespace, name: Some(name.clone()), ..Scope::default() };
                let is_listed = read.iter().any(|(scope, selects)| {
                    scope.overlaps(&own) && object.own_labels().is_none_or(selects)
                });
                !is_listed || newer.malformed_in(&own).next().is_some()
            });
        }
    }
}

/// What a collection can hold: a built-in kind, or a rule's documents.
pub trait Stored: fmt::Debug + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The error is the path of the field that has the wrong type.
    fn parse(kind: &Declaration, object: ObjectRef, json: &str) -> Result<Option<Self>, String>;

    fn referred_to(&self) -> Vec<Query> {
        Vec::new()
    }

    fn own_labels(&self) -> Option<&Labels> {
        None
    }
}

impl<K: Kind> Stored for K {
    fn parse(_: &Declaration, object: ObjectRef, json: &str) -> Result<Option<Self>, String> {
        // Tracking the path is slow, so it is done only for an object that fails.
        let raw = serde_json::from_str(json).or_else(|_| {
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                .map_err(|error| error.path().to_string())
        })?;
        Ok(K::trim(object, raw))
    }

    fn referred_to(&self) -> Vec<Query> {
        self.references()
    }

    fn own_labels(&self) -> Option<&Labels> {
        self.labels()
    }
}

impl Stored for Document {
    fn parse(kind: &Declaration, object: ObjectRef, json: &str) -> Result<Option<Self>, String> {
        Self::new(object, json, kind.documents.map_or(&Fields::All, |it| &it.fields)).map(Some)
    }
}

/// A [`Collection`] of any kind.
pub trait AnyCollection: Any + fmt::Debug + Send + Sync {
    fn coverage(&self) -> &Coverage;

    fn coverage_mut(&mut self) -> &mut Coverage;

    /// Parses and trims one object. The error is the path of the field that has the wrong type.
    fn add_json(&mut self, kind: &Declaration, object: ObjectRef, json: &str)
    -> Result<(), String>;

    fn references(&self) -> Vec<Query>;

    fn object_names(&self, resource: &Resource) -> Vec<ObjectRef>;

    /// Takes in a later reading of the same kind. Where the two differ, the later one counts.
    fn merge(&mut self, newer: Box<dyn AnyCollection>);

    fn to_stored(&self) -> serde_json::Result<Value>;

    fn load_stored(&mut self, stored: &RawValue) -> serde_json::Result<()>;
}

impl<K: Stored> AnyCollection for Collection<K> {
    fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    fn coverage_mut(&mut self) -> &mut Coverage {
        &mut self.coverage
    }

    fn add_json(
        &mut self,
        kind: &Declaration,
        object: ObjectRef,
        json: &str,
    ) -> Result<(), String> {
        let (namespace, name) = (object.namespace.clone(), object.name.clone());
        if let Some(trimmed) = K::parse(kind, object, json)? {
            self.insert(namespace.as_deref(), &name, trimmed);
        }
        Ok(())
    }

    fn references(&self) -> Vec<Query> {
        self.iter().flat_map(K::referred_to).collect()
    }

    fn object_names(&self, resource: &Resource) -> Vec<ObjectRef> {
        let names = self.objects.iter().flat_map(|(namespace, named)| {
            let namespace = Some(namespace.as_str()).filter(|it| !it.is_empty());
            named.keys().map(move |name| resource.object(namespace, name))
        });
        names.collect()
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
