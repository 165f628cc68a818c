//! The CatalogSources of OLM.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{
    Gathered, InstalledOperator, Kind, ObjectRef, OperatorHub, Query, RawObject, Resource, Scope,
    annotation, created_at,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CatalogSource {
    pub object: ObjectRef,
    pub image: String,
    /// The marketplace operator made it, from the OperatorHub's settings.
    pub is_default: bool,
    /// Of OLM's connection to its pod, such as `READY` or `TRANSIENT_FAILURE`.
    pub state: String,
    pub created_at: Timestamp,
}

impl CatalogSource {
    pub fn is_unreachable(&self) -> bool {
        self.state == "TRANSIENT_FAILURE"
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CatalogSpec {
    image: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CatalogStatus {
    connection_state: Connection,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Connection {
    last_observed_state: String,
}

impl Kind for CatalogSource {
    const RESOURCE: Resource =
        Resource { kind: "CatalogSource", plural: "catalogsources", ..InstalledOperator::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<CatalogSpec, CatalogStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let manager = annotation(&raw.metadata, "operatorframework.io/managed-by");
        Some(Self {
            object,
            image: raw.spec.unwrap_or_default().image,
            is_default: manager == Some("marketplace-operator"),
            state: raw.status.unwrap_or_default().connection_state.last_observed_state,
            created_at: created_at(&raw.metadata),
        })
    }

    fn references(&self) -> Vec<Query> {
        let hub = OperatorHub::query(Scope::object(&OperatorHub::object()));
        Vec::from_iter((self.is_default && self.is_unreachable()).then_some(hub))
    }
}
