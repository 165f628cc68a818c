use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// Names an API object. It displays as a finding's subject does: `kind/namespace/name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectRef {
    pub api_version: String,
    /// In lower case.
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl ObjectRef {
    pub fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.map(str::to_owned),
            name: name.to_owned(),
        }
    }

    pub fn node(name: &str) -> Self {
        Self::new("v1", "node", None, name)
    }

    pub fn config_map(namespace: &str, name: &str) -> Self {
        Self::new("v1", "configmap", Some(namespace), name)
    }

    pub fn secret(namespace: &str, name: &str) -> Self {
        Self::new("v1", "secret", Some(namespace), name)
    }

    pub fn collection_path(&self) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        let namespace = self
            .namespace
            .as_ref()
            .map(|name| format!("/namespaces/{}", utf8_percent_encode(name, ESCAPED_IN_PATHS)));
        format!("/{root}/{}{}/{}s", self.api_version, namespace.unwrap_or_default(), self.kind)
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection_path(), utf8_percent_encode(&self.name, ESCAPED_IN_PATHS))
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
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_path_segment() {
        assert_eq!(
            ObjectRef::config_map("a/b", "c?d=1").path(),
            "/api/v1/namespaces/a%2Fb/configmaps/c%3Fd%3D1"
        );
    }
}
