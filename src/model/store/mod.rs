//! The API objects that were read, cut down to the fields that checks use.
//!
//! Sources fill the store. Everything else reads it through [`super::Cx`].

mod collection;
mod document;
mod intake;
mod kind;
mod resource;
mod scope;
mod stored;
#[cfg(test)]
mod tests;

use std::{any::Any, collections::BTreeMap};

use self::collection::AnyCollection;
pub use self::{
    collection::{Collection, Unread},
    document::{Document, DocumentKind},
    intake::Intake,
    kind::{Declaration, Gathered, Kind, KindId, Query, RawObject},
    resource::{ObjectRef, Resource},
    scope::Scope,
};
use super::Gap;

#[derive(Debug, Default)]
pub struct Store(BTreeMap<KindId, Box<dyn AnyCollection>>);

impl Store {
    pub fn collection_mut<K: Kind>(&mut self) -> &mut Collection<K> {
        let any = self.0.entry(K::ID).or_insert_with(Declaration::of::<K>().new_collection);
        (&mut **any as &mut dyn Any).downcast_mut().expect("two kinds have the same id")
    }

    pub(super) fn collection<K: Kind>(&self) -> Option<&Collection<K>> {
        (&**self.0.get(&K::ID)? as &dyn Any).downcast_ref()
    }

    pub(super) fn documents(&self, kind: KindId) -> Option<&Collection<Document>> {
        (&**self.0.get(&kind)? as &dyn Any).downcast_ref()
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
        self.0.iter().flat_map(|(kind, collection)| collection.object_names(kind.resource))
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
