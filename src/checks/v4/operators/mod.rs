//! The cluster operators of OpenShift 4, and the known causes of their conditions.

mod certificate;
mod degraded;
mod images;
mod router;
mod settings;
mod static_pods;

pub use self::images::causes_of_failed_pull;
use crate::{
    engine::Registry,
    model::{ClusterOperator, Cx, ObjectRef},
};

pub const CHECKS: Registry = &[
    (OPERATOR_DEGRADED, &degraded::OperatorDegraded),
    (images::PULL_FAILS, &images::FAILING),
    (CERTIFICATE_EXPIRES, &certificate::EXPIRES),
    (OVERRIDDEN, &settings::OVERRIDDEN),
    (UNMANAGED, &settings::UNMANAGED),
    (images::SECRET_REJECTED, &images::REJECTED),
    (ROUTER_UNSCHEDULED, &router::UNSCHEDULED),
    (ROLLOUT_STUCK, &static_pods::STUCK),
];

pub const OPERATOR_DEGRADED: &str = "cluster-operator-degraded";
const CERTIFICATE_EXPIRES: &str = "ingress-certificate-expires";
const OVERRIDDEN: &str = "operator-config-overridden";
const ROLLOUT_STUCK: &str = "static-pod-rollout-stuck";
const ROUTER_UNSCHEDULED: &str = "router-cannot-schedule";
const UNMANAGED: &str = "operator-unmanaged";

/// The findings about an operator's settings that would explain its conditions.
pub fn causes_in_settings(cx: Cx, operator: &ClusterOperator) -> Vec<(&'static str, ObjectRef)> {
    let Ok(Some(config)) = cx.optional().operator_config(&operator.name) else { return Vec::new() };
    let says = |words| operator.conditions.0.iter().any(|it| it.reason.contains(words));
    let ids = [
        (UNMANAGED, true),
        (OVERRIDDEN, says("UnsupportedConfig")),
        (ROLLOUT_STUCK, says("NodeInstaller")),
    ];
    ids.into_iter().filter(|(_, fits)| *fits).map(|(id, _)| (id, config.object.clone())).collect()
}
