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
