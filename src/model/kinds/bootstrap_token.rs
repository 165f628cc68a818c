//! The Secrets with a token of the node bootstrapper. Only their names are kept.

use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

use crate::model::{Kind, ObjectRef, RawObject, Resource, Scope, annotation};

pub const BOOTSTRAP_ACCOUNT: &str = "node-bootstrapper";
pub const BOOTSTRAP_NAMESPACE: &str = "openshift-infra";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BootstrapToken {
    pub name: String,
}

impl Kind for BootstrapToken {
    const RESOURCE: Resource = Resource::built_in::<Secret>();
    const VIEW: Option<&str> = Some("bootstrap-tokens");
    const SUBJECT: Option<&str> = Some("bootstrap tokens");
    const MAJOR: Option<u16> = Some(3);

    type Raw = RawObject;

    fn trim(object: ObjectRef, raw: RawObject) -> Option<Self> {
        let account = annotation(&raw.metadata, "kubernetes.io/service-account.name")?;
        (account == BOOTSTRAP_ACCOUNT).then_some(Self { name: object.name })
    }

    fn scopes() -> Vec<Scope> {
        vec![
            Scope::namespace(BOOTSTRAP_NAMESPACE)
                .with_fields("type=kubernetes.io/service-account-token"),
        ]
    }
}
