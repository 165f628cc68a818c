//! The Subscriptions of OLM.

use k8s_openapi::api::core::v1::ObjectReference;
use serde::{Deserialize, Serialize};

use crate::model::{
    Conditions, Gathered, InstallPlan, InstalledOperator, Kind, ObjectRef, Query, RawObject,
    Resource, Scope, StatusCondition,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Subscription {
    pub object: ObjectRef,
    /// The name of its CatalogSource.
    pub catalog: String,
    /// The InstallPlan that it follows now. Older ones are history.
    pub plan: Option<String>,
    pub conditions: Conditions,
}

impl Subscription {
    pub fn plan(&self) -> Option<ObjectRef> {
        Some(InstallPlan::named_in(self.object.namespace.as_ref()?, self.plan.as_ref()?))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SubscriptionSpec {
    source: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SubscriptionStatus {
    install_plan_ref: ObjectReference,
    conditions: Option<Vec<StatusCondition>>,
}

impl Kind for Subscription {
    const RESOURCE: Resource =
        Resource { kind: "Subscription", plural: "subscriptions", ..InstalledOperator::RESOURCE };
    const MAJOR: Option<u16> = Some(4);
    const GATHERED: Gathered = Gathered::IfAny;

    type Raw = RawObject<SubscriptionSpec, SubscriptionStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let status = raw.status.unwrap_or_default();
        Some(Self {
            object,
            catalog: raw.spec.unwrap_or_default().source,
            plan: status.install_plan_ref.name,
            conditions: Conditions::masked(status.conditions),
        })
    }

    fn references(&self) -> Vec<Query> {
        Vec::from_iter(self.plan().map(|plan| InstallPlan::query(Scope::object(&plan))))
    }
}
