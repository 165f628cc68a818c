//! IngressControllers.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::model::{Conditions, Gathered, Kind, ObjectRef, RawObject, Resource, StatusCondition};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Router {
    pub object: ObjectRef,
    pub available: i32,
    pub conditions: Conditions,
}

impl Router {
    /// The condition that quotes the scheduler. `PodsScheduled` was removed in 4.13.
    pub fn unscheduled(&self) -> Option<&StatusCondition> {
        let too_few = self.conditions.if_false("DeploymentReplicasMinAvailable");
        (self.conditions.if_false("PodsScheduled"))
            .or(too_few.filter(|it| it.message.contains("Some pods are not scheduled")))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RouterStatus {
    available_replicas: i32,
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for Router {
    const RESOURCE: Resource = Resource {
        group: "operator.openshift.io",
        versions: &["v1"],
        kind: "IngressController",
        plural: "ingresscontrollers",
        is_namespaced: true,
    };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<IgnoredAny, RouterStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let status = raw.status.unwrap_or_default();
        let conditions = Conditions::masked(status.conditions);
        Some(Self { object, available: status.available_replicas, conditions })
    }
}
