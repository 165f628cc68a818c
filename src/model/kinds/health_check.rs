//! MachineHealthChecks.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{
    Conditions, Gathered, Kind, Machine, ObjectRef, RawObject, Resource, StatusCondition,
    annotation,
};

pub const PAUSE_ANNOTATION: &str = "cluster.x-k8s.io/paused";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineHealthCheck {
    pub object: ObjectRef,
    pub is_paused: bool,
    pub conditions: Conditions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HealthCheckStatus {
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for MachineHealthCheck {
    const RESOURCE: Resource =
        Resource { kind: "MachineHealthCheck", plural: "machinehealthchecks", ..Machine::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<IgnoredAny, HealthCheckStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        Some(Self {
            object,
            is_paused: annotation(&raw.metadata, PAUSE_ANNOTATION).is_some(),
            conditions: Conditions::masked(raw.status.unwrap_or_default().conditions),
        })
    }
}
