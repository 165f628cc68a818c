//! Where the API serves a kind of object, and the name of one object.

use std::{borrow::Cow, fmt};

use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::model::{KINDS, Kind, Node};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Empty for the core group.
    pub group: &'static str,
    /// Newest first. A scan uses the first that the server has.
    pub versions: &'static [&'static str],
    pub kind: &'static str,
    pub plural: &'static str,
    pub is_namespaced: bool,
}

pub trait KnownScope {
    const IS_NAMESPACED: bool;
}

impl KnownScope for ClusterResourceScope {
    const IS_NAMESPACED: bool = false;
}

impl KnownScope for NamespaceResourceScope {
    const IS_NAMESPACED: bool = true;
}

impl Resource {
    /// One of Kubernetes' own resources, as `k8s-openapi` describes it.
    pub const fn built_in<R: k8s_openapi::Resource<Scope: KnownScope>>() -> Self {
        Self {
            group: R::GROUP,
            versions: const { &[R::VERSION] },
            kind: R::KIND,
            plural: R::URL_PATH_SEGMENT,
            is_namespaced: R::Scope::IS_NAMESPACED,
        }
    }

    /// For a resource that old servers have only as `v1beta1`.
    pub const fn or_beta(self) -> Self {
        Self { versions: &["v1", "v1beta1"], ..self }
    }

    /// `kind` may be in any letter case.
    pub fn built_in_called(api_version: &str, kind: &str) -> Option<&'static Self> {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let mut resources = KINDS.iter().map(|declared| declared.id.resource);
        resources.find(|it| it.group == group && it.kind.eq_ignore_ascii_case(kind))
    }

    pub fn is_built_in(&self) -> bool {
        KINDS.iter().any(|declared| declared.id.resource == self)
    }

    /// Each value of `apiVersion`, newest first.
    pub fn api_versions(&self) -> impl Iterator<Item = String> {
        self.versions.iter().map(|version| match self.group {
            "" => (*version).to_owned(),
            group => format!("{group}/{version}"),
        })
    }

    /// The object of this name, in the newest version.
    pub fn object(&self, namespace: Option<&str>, name: &str) -> ObjectRef {
        ObjectRef {
            api_version: self.api_versions().next().unwrap_or_default(),
            kind: self.kind.to_lowercase(),
            namespace: namespace.map(str::to_owned),
            name: name.to_owned(),
            plural: self.plural.into(),
        }
    }
}

/// Names an API object. It displays as a finding's subject does: `kind/namespace/name`.
///
/// Only a [`Resource`] makes one, so its URL never has a guessed plural.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "StoredRef", try_from = "StoredRef")]
pub struct ObjectRef {
    pub api_version: String,
    /// In lower case.
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    plural: Cow<'static, str>,
}

impl ObjectRef {
    pub fn in_version(self, api_version: &str) -> Self {
        Self { api_version: api_version.to_owned(), ..self }
    }

    /// Another object of the same kind and namespace.
    pub fn sibling(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    /// How `oc` names its resource, if only a rule knows that.
    pub fn custom_resource(&self) -> Option<String> {
        let is_custom = Resource::built_in_called(&self.api_version, &self.kind).is_none();
        is_custom.then(|| match self.api_version.split_once('/') {
            Some((group, _)) => format!("{}.{group}", self.plural),
            None => self.plural.to_string(),
        })
    }

    pub fn collection_path(&self) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        let namespace = self
            .namespace
            .as_ref()
            .map(|name| format!("/namespaces/{}", utf8_percent_encode(name, ESCAPED_IN_PATHS)));
        format!("/{root}/{}{}/{}", self.api_version, namespace.unwrap_or_default(), self.plural)
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection_path(), utf8_percent_encode(&self.name, ESCAPED_IN_PATHS))
    }
}

/// Lets the kinds that hold one derive `Default`, which an older snapshot needs for a new field.
impl Default for ObjectRef {
    fn default() -> Self {
        Node::named("")
    }
}

/// As journals and snapshots have it. The plural of a built-in kind comes from its declaration.
#[derive(Serialize, Deserialize)]
struct StoredRef {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    plural: Option<Cow<'static, str>>,
}

impl From<ObjectRef> for StoredRef {
    fn from(object: ObjectRef) -> Self {
        let is_custom = object.custom_resource().is_some();
        let ObjectRef { api_version, kind, namespace, name, plural } = object;
        Self { api_version, kind, namespace, name, plural: is_custom.then_some(plural) }
    }
}

impl TryFrom<StoredRef> for ObjectRef {
    type Error = String;

    fn try_from(stored: StoredRef) -> Result<Self, String> {
        let StoredRef { api_version, kind, namespace, name, plural } = stored;
        let plural = plural
            .or_else(|| Some(Resource::built_in_called(&api_version, &kind)?.plural.into()))
            .ok_or_else(|| format!("{kind} of {api_version} is not known"))?;
        Ok(Self { api_version, kind, namespace, name, plural })
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}/{namespace}/{}", self.kind, self.name),
            None => write!(f, "{}/{}", self.kind, self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::networking::v1::{Ingress, NetworkPolicy};
    use serde_json::json;

    use super::*;
    use crate::model::{Endpoints, Pod};

    #[test]
    fn a_name_cannot_leave_its_path_segment() {
        assert_eq!(Pod::named_in("a/b", "c?d=1").path(), "/api/v1/namespaces/a%2Fb/pods/c%3Fd%3D1");
    }

    #[test]
    fn an_irregular_plural_reaches_the_url() {
        let path = |resource: Resource| resource.object(Some("a"), "b").path();
        let prefix = "/apis/networking.k8s.io/v1/namespaces/a";
        assert_eq!(path(Resource::built_in::<Ingress>()), format!("{prefix}/ingresses/b"));
        assert_eq!(
            path(Resource::built_in::<NetworkPolicy>()),
            format!("{prefix}/networkpolicies/b")
        );
    }

    #[test]
    fn a_stored_name_gets_its_plural_back_or_is_refused() {
        let read = serde_json::from_value::<ObjectRef>;
        let endpoints = read(json!(Endpoints::named_in("a", "b"))).unwrap();
        assert_eq!(endpoints.path(), "/api/v1/namespaces/a/endpoints/b");
        let unknown =
            read(json!({ "api_version": "example.com/v1", "kind": "proxy", "name": "a" }));
        assert_eq!(unknown.unwrap_err().to_string(), "proxy of example.com/v1 is not known");

        let custom = Resource::built_in::<Ingress>().object(Some("a"), "b");
        assert_eq!(read(json!(custom)).unwrap(), custom);
    }
}
