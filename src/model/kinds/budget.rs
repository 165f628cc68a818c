//! PodDisruptionBudgets.

use k8s_openapi::{
    api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec, PodDisruptionBudgetStatus},
    apimachinery::pkg::{apis::meta::v1::LabelSelector, util::intstr::IntOrString},
};
use serde::{Deserialize, Serialize};

use crate::model::{
    Cx, Gathered, Kind, ObjectRef, Pod, Query, REMINDER, RawObject, Release, Resource, Scope,
    Unknown, annotation,
};

/// Since Kubernetes 1.20, a pod that does not serve may be evicted whatever its budget allows.
const FIRST_WITH_EXCEPTIONS: Release = Release::new(4, 7);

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
    /// How many healthy pods it wants.
    pub desired: i32,
    pub allowed: i32,
    /// Its `unhealthyPodEvictionPolicy` is `AlwaysAllow`.
    pub lets_unready_pods_go: bool,
    /// What a fix wrote on it when it relaxed it.
    pub reminder: Option<String>,
}

impl Budget {
    pub fn allows_no_eviction(&self) -> bool {
        self.allowed <= 0
    }

    pub fn pod_scope(&self) -> Option<Scope> {
        Some(
            Scope::namespace(self.object.namespace.as_ref()?).with_selector(self.selector.clone()?),
        )
    }

    /// The pods that a drain would evict, and that the budget keeps.
    pub fn blocked_pods<'a>(&self, cx: Cx<'a>) -> Result<Vec<&'a Pod>, Unknown> {
        let Some(scope) = self.pod_scope().filter(|_| self.allows_no_eviction()) else {
            return Ok(Vec::new());
        };
        let mut pods = cx.selected::<Pod>(&scope)?;
        let has_enough = self.desired > 0 && self.healthy >= self.desired;
        let may_go = |pod: &Pod| {
            let is_unready = pod.unready_since.is_some();
            pod.is_pending
                || pod.is_being_deleted
                || (is_unready && (has_enough || self.lets_unready_pods_go))
        };
        let has_exceptions = cx.release() >= Some(FIRST_WITH_EXCEPTIONS);
        pods.retain(|pod| !pod.is_owned_by("DaemonSet") && !pod.is_owned_by("Node"));
        pods.retain(|pod| !(has_exceptions && may_go(pod)));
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
            desired: status.desired_healthy,
            lets_unready_pods_go: spec
                .unhealthy_pod_eviction_policy
                .is_some_and(|it| it == "AlwaysAllow"),
            allowed: status.disruptions_allowed,
            reminder: annotation(&raw.metadata, REMINDER).map(str::to_owned),
        })
    }

    fn references(&self) -> Vec<Query> {
        Vec::from_iter(self.pod_scope().filter(|_| self.allows_no_eviction()).map(Pod::query))
    }
}
