//! What a rule sees of API objects.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::spec::ObjectsSpec;
use crate::{
    formats::{
        fields::{EACH, Fields},
        pattern,
    },
    model::{Declaration, DocumentKind, Kind, KindId, Node, ObjectRef, Resource},
};

/// On OpenShift 3, the name of a token is the token.
const SECRETS: [&str; 5] = [
    "oauthaccesstokens",
    "oauthauthorizetokens",
    "oauthclients",
    "secrets",
    "useroauthaccesstokens",
];
const MAX_EVIDENCE: usize = 6;

impl ObjectsSpec {
    /// `major` is the only major release to which the rule applies.
    pub fn declare(&self, fields: Fields, major: Option<u16>) -> Result<KindId> {
        let resource = self.resource()?;
        ensure!(
            !SECRETS.contains(&resource.plural),
            "a rule cannot read {}, because they hold secrets",
            resource.plural
        );
        if let Some(namespace) = &self.namespace {
            ensure!(
                resource.is_namespaced,
                "a {} is in no namespace; remove `namespace`",
                self.kind
            );
            ensure!(pattern!("^[a-z0-9-]+$").is_match(namespace), "{namespace:?} is no namespace");
        }
        let must_be_served = !self.optional && !resource.is_built_in();
        let kind = DocumentKind { namespace: self.namespace.clone(), fields, must_be_served };
        Ok(Declaration::of_documents(resource, major, kind))
    }

    fn resource(&self) -> Result<Resource> {
        let Self { api_version, kind, plural, namespaced, .. } = self;
        let parts = pattern!("^(?:([a-z0-9][a-z0-9.-]*)/)?(v[a-z0-9]+)$").captures(api_version);
        let parts = parts.context("apiVersion must be like v1 or example.com/v1")?;
        ensure!(pattern!("^[A-Z][A-Za-z0-9]*$").is_match(kind), "kind must be like ConfigMap");
        let leak = |text: &str| &*text.to_owned().leak();
        let versions = || &*vec![leak(&parts[2])].leak();
        if let Some(known) = Resource::built_in_called(api_version, kind) {
            ensure!(
                plural.as_deref().is_none_or(|it| it == known.plural)
                    && namespaced.is_none_or(|it| it == known.is_namespaced),
                "a {kind} has `plural: {}` and `namespaced: {}`",
                known.plural,
                known.is_namespaced
            );
            let has_version = known.versions.contains(&&parts[2]);
            return Ok(if has_version {
                *known
            } else {
                Resource { versions: versions(), ..*known }
            });
        }
        let (Some(plural), Some(is_namespaced)) = (plural, *namespaced) else {
            bail!("a {kind} needs `plural` and `namespaced`; `oc api-resources` lists both");
        };
        ensure!(pattern!("^[a-z][a-z0-9-]*$").is_match(plural), "plural must be like configmaps");
        let group = leak(parts.get(1).map_or("", |it| it.as_str()));
        Ok(Resource {
            group,
            versions: versions(),
            kind: leak(kind),
            plural: leak(plural),
            is_namespaced,
        })
    }
}

/// A Node goes by its name, as it does in the findings about its host.
pub fn subject_of(object: &ObjectRef) -> String {
    if *object == Node::named(&object.name) { object.name.clone() } else { object.to_string() }
}

/// A line for each field that a condition reads, with its value.
pub fn evidence(reads: &Fields, object: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    describe(reads, Some(object), "", &mut lines);
    lines.truncate(MAX_EVIDENCE);
    lines
}

fn describe(reads: &Fields, value: Option<&Value>, path: &str, lines: &mut Vec<String>) {
    match value {
        _ if path.is_empty() && *reads == Fields::PRESENCE => {}
        None => lines.push(format!("{path} is not set")),
        Some(_) if *reads == Fields::PRESENCE => lines.push(format!("{path} is set")),
        Some(Value::Object(entries)) if reads.get(EACH).is_none() => {
            for (key, below) in reads.named() {
                let path = if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
                describe(below, entries.get(key), &path, lines);
            }
        }
        Some(value) => lines.push(format!("{path}: {value}")),
    }
}
