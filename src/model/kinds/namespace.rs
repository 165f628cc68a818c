//! The Namespaces of the DaemonSets that checks look at.

use k8s_openapi::api::core::v1 as core;
use serde::{Deserialize, Serialize};

use crate::model::{Kind, ObjectRef, Resource, Scope, annotation};

pub const NAMESPACE_SELECTOR: &str = "openshift.io/node-selector";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Namespace {
    /// Without one, the masters' default applies.
    pub node_selector: Option<String>,
}

impl Kind for Namespace {
    const RESOURCE: Resource = Resource::built_in::<core::Namespace>();
    const MAJOR: Option<u16> = Some(3);

    type Raw = core::Namespace;

    fn trim(_: ObjectRef, raw: Self::Raw) -> Option<Self> {
        Some(Self {
            node_selector: annotation(&raw.metadata, NAMESPACE_SELECTOR).map(str::to_owned),
        })
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
