//! The OperatorHub, which turns the default catalogs on and off.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{ClusterVersion, Gathered, Kind, ObjectRef, RawObject, Resource, Scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OperatorHub {
    /// A setting for a single catalog wins over `disableAllDefaultSources`.
    pub has_single_settings: bool,
}

impl OperatorHub {
    pub fn object() -> ObjectRef {
        Self::named("cluster")
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HubSpec {
    sources: Vec<IgnoredAny>,
}

impl Kind for OperatorHub {
    const RESOURCE: Resource =
        Resource { kind: "OperatorHub", plural: "operatorhubs", ..ClusterVersion::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<HubSpec>;

    fn trim(_: ObjectRef, raw: Self::Raw) -> Option<Self> {
        Some(Self { has_single_settings: !raw.spec.unwrap_or_default().sources.is_empty() })
    }

    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
