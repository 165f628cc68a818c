//! The API objects that were read, cut down to the fields that checks use.
//!
//! Sources fill the store. Everything else reads it through [`super::Cx`].

mod collection;
mod kind;
mod resource;
mod scope;
#[cfg(test)]
mod tests;

use std::{any::Any, collections::BTreeMap};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use self::collection::AnyCollection;
pub use self::{
    collection::{Collection, Unread},
    kind::{Declaration, Gathered, Kind, KindId, Query, RawObject},
    resource::{ObjectRef, Resource},
    scope::Scope,
};
use super::{Gap, KINDS};

#[derive(Debug, Default)]
pub struct Store(BTreeMap<KindId, Box<dyn AnyCollection>>);

impl Store {
    /// For a source to add objects of this kind, and to say how many it has read.
    pub fn intake(&mut self, kind: &'static Declaration) -> Intake<'_> {
        let collection = self.0.entry(kind.id).or_insert_with(kind.new_collection);
        Intake { resource: kind.id.resource, collection: &mut **collection }
    }

    pub fn collection_mut<K: Kind>(&mut self) -> &mut Collection<K> {
        let any = self.0.entry(K::ID).or_insert_with(Declaration::of::<K>().new_collection);
        (&mut **any as &mut dyn Any).downcast_mut().expect("two kinds have the same id")
    }

    pub(super) fn collection<K: Kind>(&self) -> Option<&Collection<K>> {
        (&**self.0.get(&K::ID)? as &dyn Any).downcast_ref()
    }

    /// Whether a source has answered this, even with a failure.
    pub fn was_asked(&self, Query { kind, scope }: &Query) -> bool {
        self.0.get(kind).map(|it| it.coverage()).is_some_and(|coverage| {
            coverage.has_read(scope) || coverage.unread.iter().any(|it| it.scope == *scope)
        })
    }

    pub fn is_known_absent<K: Kind>(&self, object: &ObjectRef) -> bool {
        let query = K::query(Scope::object(object));
        let found = self
            .collection::<K>()
            .and_then(|all| all.get(object.namespace.as_deref(), &object.name));
        found.is_none() && self.unread(&query).is_none() && self.malformed(&query).is_empty()
    }

    /// What the objects in the store refer to.
    pub fn references(&self) -> Vec<Query> {
        self.0.values().flat_map(|collection| collection.references()).collect()
    }

    pub fn object_names(&self) -> impl Iterator<Item = ObjectRef> {
        self.0.values().flat_map(|collection| collection.object_names())
    }

    /// Takes in a later reading of the same cluster.
    pub fn merge(&mut self, newer: Self) {
        for (kind, collection) in newer.0 {
            match self.0.get_mut(&kind) {
                Some(older) => older.merge(collection),
                None => drop(self.0.insert(kind, collection)),
            }
        }
    }

    /// Why the query's scope was not read, if it was not.
    pub(super) fn unread(&self, Query { kind, scope }: &Query) -> Option<Gap> {
        let coverage = self.0.get(kind).map(|it| it.coverage());
        if coverage.is_some_and(|it| it.has_read(scope)) {
            return None;
        }
        let declared = kind.declaration().and_then(|it| it.subject);
        let subject = declared.map_or_else(|| describe(kind.resource, scope), str::to_owned);
        let Some(unread) = coverage.and_then(|it| it.reason_for(scope)) else {
            return Some(Gap::not_collected(subject));
        };
        let mut gap = unread.gap(subject);
        // A declared subject stands for all objects of the kind, so the reason has to tell them apart.
        if declared.is_some() && unread.scope.name.is_some() && kind.is_read_by_reference() {
            gap.reason = format!("{}: {}", describe(kind.resource, &unread.scope), gap.reason);
        }
        Some(gap)
    }

    /// A gap for each object in the query's scope that could not be parsed.
    pub(super) fn malformed(&self, Query { kind, scope }: &Query) -> Vec<Gap> {
        let malformed =
            self.0.get(kind).into_iter().flat_map(|it| it.coverage().malformed_in(scope));
        malformed.map(|it| it.gap(describe(kind.resource, &it.scope))).collect()
    }
}

fn describe(resource: &Resource, scope: &Scope) -> String {
    match (&scope.namespace, &scope.name) {
        (namespace, Some(name)) => resource.object(namespace.as_deref(), name).to_string(),
        (Some(namespace), None) => format!("{} of {namespace}", resource.plural),
        (None, None) => resource.plural.to_owned(),
    }
}

/// Only the names are parsed first, so that a wrong type in another field does not hide them.
#[derive(Default, Deserialize)]
struct Header {
    metadata: Names,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    name: String,
    namespace: Option<String>,
}

/// The way into the store for the objects of one kind.
pub struct Intake<'a> {
    resource: &'static Resource,
    collection: &'a mut dyn AnyCollection,
}

impl Intake<'_> {
    /// Adds one object of `scope`. One that cannot be parsed becomes a gap, and the rest stand.
    ///
    /// `origin` names the file or the API in the reason. No value is quoted: it may be a secret.
    pub fn add(
        &mut self,
        scope: &Scope,
        api_version: &str,
        json: &str,
        origin: &dyn std::fmt::Display,
    ) {
        let Names { name, namespace } =
            serde_json::from_str::<Header>(json).unwrap_or_default().metadata;
        if name.is_empty() || scope.name.as_ref().is_some_and(|asked| *asked != name) {
            return self.mark_malformed(
                scope.clone(),
                format!("{origin} has something that is not the expected API object"),
            );
        }
        let namespace =
            namespace.or(scope.namespace.clone()).filter(|_| self.resource.is_namespaced);
        let object = self.resource.object(namespace.as_deref(), &name).in_version(api_version);
        if let Err(field) = self.collection.add_json(object, json) {
            let reason = format!(
                "{origin} has it with an unexpected type or value in {field}; look at its YAML"
            );
            self.mark_malformed(Scope { namespace, name: Some(name), ..scope.clone() }, reason);
        }
    }

    /// Says that every object of the scope has been added.
    pub fn mark_read(&mut self, scope: Scope) {
        self.collection.coverage_mut().read.push(scope);
    }

    pub fn mark_unread(&mut self, unread: Unread) {
        self.collection.coverage_mut().unread.push(unread);
    }

    pub fn mark_malformed(&mut self, scope: Scope, reason: String) {
        self.collection.coverage_mut().malformed.push(Unread { scope, reason, failed: true });
    }
}

impl Serialize for Store {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = self.0.iter().map(|(kind, it)| Ok((kind.to_string(), it.to_stored()?)));
        let stored: serde_json::Result<BTreeMap<_, _>> = stored.collect();
        stored.map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// A kind that only a newer release declares is left out, since no check here reads it.
impl<'de> Deserialize<'de> for Store {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = BTreeMap::<String, &RawValue>::deserialize(deserializer)?;
        let mut store = Self::default();
        for kind in KINDS {
            if let Some(collection) = stored.get(&kind.id.to_string()) {
                store.intake(kind).collection.load_stored(collection).map_err(de::Error::custom)?;
            }
        }
        Ok(store)
    }
}
