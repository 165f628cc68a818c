//! The way into the store.

use serde::Deserialize;

use super::{AnyCollection, Declaration, Resource, Scope, Store, Unread};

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

/// Takes the objects of one resource, for one kind or for several that read the same list.
pub struct Intake<'a> {
    resource: &'static Resource,
    collections: Vec<(&'static Declaration, &'a mut dyn AnyCollection)>,
}

impl Store {
    /// For a source to add objects of this kind, and to say how many it has read.
    pub fn intake(&mut self, kind: &'static Declaration) -> Intake<'_> {
        self.shared_intake(kind, &[])
    }

    /// The same, and whatever is added also goes to `others`, which are of the same resource.
    pub fn shared_intake(
        &mut self,
        kind: &'static Declaration,
        others: &[&'static Declaration],
    ) -> Intake<'_> {
        let kinds = [&[kind], others].concat();
        for kind in &kinds {
            self.0.entry(kind.id).or_insert_with(kind.new_collection);
        }
        let collections = self.0.iter_mut().filter_map(|(id, collection)| {
            Some((*kinds.iter().find(|kind| kind.id == *id)?, &mut **collection as _))
        });
        Intake { resource: kind.id.resource, collections: collections.collect() }
    }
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
            let reason = format!("{origin} has something that is not the expected API object");
            return self.mark_malformed(scope.clone(), reason);
        }
        let is_misdeclared = namespace.as_ref().is_some_and(|it| !it.is_empty())
            && !self.resource.is_namespaced
            && !self.resource.is_built_in();
        if is_misdeclared {
            let reason = "they are in namespaces; set `namespaced: true` in the rule".to_owned();
            return self.mark_malformed(scope.clone(), reason);
        }
        let namespace =
            namespace.or(scope.namespace.clone()).filter(|_| self.resource.is_namespaced);
        let object = self.resource.object(namespace.as_deref(), &name).in_version(api_version);
        for (kind, collection) in &mut self.collections {
            if let Err(field) = collection.add_json(kind, object.clone(), json) {
                let reason = format!(
                    "{origin} has it with an unexpected type or value in {field}; look at its YAML"
                );
                let (namespace, name) = (namespace.clone(), Some(name.clone()));
                let scope = Scope { namespace, name, ..scope.clone() };
                collection.coverage_mut().malformed.push(Unread { scope, reason, failed: true });
            }
        }
    }

    /// Says that every object of the scope has been added.
    pub fn mark_read(&mut self, scope: Scope) {
        for (_, collection) in &mut self.collections {
            collection.coverage_mut().read.push(scope.clone());
        }
    }

    pub fn mark_unread(&mut self, unread: Unread) {
        for (_, collection) in &mut self.collections {
            collection.coverage_mut().unread.push(unread.clone());
        }
    }

    pub fn mark_malformed(&mut self, scope: Scope, reason: String) {
        let malformed = Unread { scope, reason, failed: true };
        for (_, collection) in &mut self.collections {
            let all = &mut collection.coverage_mut().malformed;
            if all.last() != Some(&malformed) {
                all.push(malformed.clone());
            }
        }
    }
}
