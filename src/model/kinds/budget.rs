//! PodDisruptionBudgets.

use k8s_openapi::{
    api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec, PodDisruptionBudgetStatus},
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use serde::{Deserialize, Serialize};

use crate::model::{
    Cx, Gathered, Kind, ObjectRef, Pod, Query, REMINDER, RawObject, Resource, Scope, Unknown,
    annotation,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    pub object: ObjectRef,
    /// `None` selects no pod.
    pub selector: Option<LabelSelector>,
    /// Whether it is written with `maxUnavailable` instead of `minAvailable`.
    pub limits_unavailable: bool,
    /// The value of that field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<IntOrString>,
    pub expected: i32,
    pub healthy: i32,
    pub allowed: i32,
    /// What a fix wrote on it when it relaxed it.
    pub reminder: Option<String>,
}

impl Budget {
    pub fn allows_no_eviction(&self) -> bool {
        self.allowed <= 0 && self.expected > 0
    }

    pub fn pod_scope(&self) -> Option<Scope> {
        Some(
            Scope::namespace(self.object.namespace.as_ref()?).with_selector(self.selector.clone()?),
        )
    }

    /// The pods that a drain would evict, if the budget allows no eviction.
    pub fn blocked_pods<'a>(&self, cx: Cx<'a>) -> Result<Vec<&'a Pod>, Unknown> {
        let Some(scope) = self.pod_scope().filter(|_| self.allows_no_eviction()) else {
            return Ok(Vec::new());
        };
        let mut pods = cx.selected::<Pod>(&scope)?;
        pods.retain(|pod| !pod.is_owned_by("DaemonSet") && !pod.is_owned_by("Node"));
        Ok(pods)
    }
}

impl Kind for Budget {
    const RESOURCE: Resource = Resource::built_in::<PodDisruptionBudget>().or_beta();
    const SUBJECT: Option<&str> = Some("disruption budgets");
    const GATHERED: Gathered = Gathered::Partly;

    type Raw = RawObject<PodDisruptionBudgetSpec, PodDisruptionBudgetStatus>;

    fn trim(object: ObjectRef, raw: Self::Raw) -> Option<Self> {
        let (spec, status) = (raw.spec.unwrap_or_default(), raw.status.unwrap_or_default());
        Some(Self {
            object,
            selector: spec.selector,
            limits_unavailable: spec.max_unavailable.is_some(),
            limit: spec.max_unavailable.or(spec.min_available),
            expected: status.expected_pods,
            healthy: status.current_healthy,
            allowed: status.disruptions_allowed,
            reminder: annotation(&raw.metadata, REMINDER).map(str::to_owned),
        })
    }

    fn references(&self) -> Vec<Query> {
        Vec::from_iter(self.pod_scope().filter(|_| self.allows_no_eviction()).map(Pod::query))
    }
}
