//! The InstallPlans that Subscriptions follow.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{
    Gathered, InstalledOperator, Kind, ObjectRef, RawObject, Resource, Scope, StatusCondition,
    quotable,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallPlan {
    pub object: ObjectRef,
    /// The ClusterServiceVersions that it installs.
    pub versions: Vec<String>,
    pub is_approved: bool,
    /// `RequiresApproval`, `Installing`, `Complete`, `Failed` and others.
    pub phase: String,
    /// Why it is not installed.
    pub message: String,
    pub failed_at: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstallPlanSpec {
    approved: bool,
    cluster_service_version_names: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InstallPlanStatus {
    phase: String,
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for InstallPlan {
    const RESOURCE: Resource =
        Resource { kind: "InstallPlan", plural: "installplans", ..InstalledOperator::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<InstallPlanSpec, InstallPlanStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, status) = (raw.spec?, raw.status.unwrap_or_default());
        let failure = status.conditions.into_iter().flatten().find(|it| it.status == "False");
        Some(Self {
            object,
            versions: spec.cluster_service_version_names,
            is_approved: spec.approved,
            phase: status.phase,
            failed_at: failure.as_ref().and_then(|it| it.since),
            message: failure.map(|it| quotable(&it.to_string())).unwrap_or_default(),
        })
    }

    /// A cluster keeps old plans, and they are large.
    fn scopes() -> Vec<Scope> {
        Vec::new()
    }
}
