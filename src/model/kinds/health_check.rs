//! MachineHealthChecks.

use serde::{Deserialize, Serialize};

use crate::model::{Gathered, Kind, Machine, ObjectRef, RawObject, Resource, annotation};

pub const PAUSE_ANNOTATION: &str = "cluster.x-k8s.io/paused";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineHealthCheck {
    pub object: ObjectRef,
    pub is_paused: bool,
}

impl Kind for MachineHealthCheck {
    const RESOURCE: Resource =
        Resource { kind: "MachineHealthCheck", plural: "machinehealthchecks", ..Machine::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        Some(Self { object, is_paused: annotation(&raw.metadata, PAUSE_ANNOTATION).is_some() })
    }
}
