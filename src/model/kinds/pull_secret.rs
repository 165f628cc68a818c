//! The Secrets with which a DaemonSet pulls its images. Only their existence is kept.

use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Kind, ObjectRef, Resource, Scope};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PullSecret {}

impl Kind for PullSecret {
    const RESOURCE: Resource = Resource::built_in::<Secret>();
    const VIEW: Option<&str> = Some("pull-secrets");
    const MAJOR: Option<u16> = Some(3);

    type Raw = IgnoredAny;

    fn trim(_: ObjectRef, _: IgnoredAny) -> Option<Self> {
        Some(Self {})
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
