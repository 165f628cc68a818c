//! The Deployment of the cluster version operator.

use k8s_openapi::api::apps::v1::Deployment;
use serde::{Deserialize, Serialize};

use crate::model::{Gathered, Kind, ObjectRef, Resource, Scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct VersionOperator {
    pub replicas: i32,
    pub available: i32,
}

impl VersionOperator {
    pub fn object() -> ObjectRef {
        Self::named_in("openshift-cluster-version", "cluster-version-operator")
    }
}

impl Kind for VersionOperator {
    const RESOURCE: Resource = Resource::built_in::<Deployment>();
    const VIEW: Option<&str> = Some("version-operator");
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = Deployment;

    fn trim(_: ObjectRef, raw: Deployment) -> Option<Self> {
        Some(Self {
            replicas: raw.spec.and_then(|it| it.replicas).unwrap_or(1),
            available: raw.status.and_then(|it| it.available_replicas).unwrap_or_default(),
        })
    }

    fn scopes() -> Vec<Scope> {
        vec![Scope::object(&Self::object())]
    }
}
