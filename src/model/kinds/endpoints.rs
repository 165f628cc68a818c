//! The Endpoints of the Services that the API server calls.

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;
use serde::{Deserialize, Serialize};

use crate::model::{Gathered, Kind, ObjectRef, Resource, Scope, annotation};

const LAST_CHANGE: &str = "endpoints.kubernetes.io/last-change-trigger-time";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoints {
    pub has_ready_address: bool,
    pub changed_at: Option<Timestamp>,
}

impl Kind for Endpoints {
    const RESOURCE: Resource = Resource::built_in::<core::Endpoints>();
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = core::Endpoints;

    fn trim(_: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let mut addresses = raw.subsets.iter().flatten().flat_map(|it| &it.addresses).flatten();
        Some(Self {
            has_ready_address: addresses.next().is_some(),
            changed_at: annotation(&raw.metadata, LAST_CHANGE).and_then(|time| time.parse().ok()),
        })
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
