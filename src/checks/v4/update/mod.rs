//! OpenShift 4's operators and updates.

mod admin_ack;
mod operator_degraded;
mod removed_api;
mod signature;
mod stalled;
mod upgradeable;

use crate::{
    engine::{Evidence, Registry, Severity},
    model::{Cx, ObjectRef, Release, StatusCondition},
};

pub const CHECKS: Registry = &[
    (ADMIN_ACK_REQUIRED, &admin_ack::AdminAckRequired),
    (OPERATOR_DEGRADED, &operator_degraded::OperatorDegraded),
    (UPDATE_STALLED, &stalled::UpdateStalled),
    (UPGRADEABLE_FALSE, &upgradeable::UpgradeableFalse),
    ("release-signature-unverified", &signature::SignatureUnverified),
    ("removed-api-in-use", &removed_api::RemovedApiInUse),
];

pub const ADMIN_ACK_REQUIRED: &str = "admin-ack-required";
pub const OPERATOR_DEGRADED: &str = "cluster-operator-degraded";
pub const UPDATE_STALLED: &str = "update-stalled";
pub const UPGRADEABLE_FALSE: &str = "upgradeable-false";

pub fn quote<'a>(
    object: &ObjectRef,
    conditions: impl IntoIterator<Item = &'a StatusCondition>,
) -> Vec<Evidence> {
    conditions.into_iter().map(|condition| Evidence::new(object, condition.to_string())).collect()
}

/// The minor update to judge the cluster for.
struct MinorUpdate {
    target: Release,
    /// The highest severity of an obstacle to it.
    severity: Severity,
}

impl MinorUpdate {
    /// The one in `--upgrade-to`, or one that was requested and has not begun. Failing those, the
    /// next one, for information. `None` if the question is about a patch update, or one is under way.
    fn ahead(cx: Cx) -> Option<Self> {
        let (version, running) = (cx.cluster_version().ok().flatten(), cx.release()?);
        if cx.upgrade_to().is_none() && version.is_some_and(|it| it.unfinished.is_some()) {
            return None;
        }
        let requested = version.and_then(|version| version.requested);
        match cx.upgrade_to().or(requested.filter(|target| *target > running)) {
            Some(target) => {
                (target > running).then_some(Self { target, severity: Severity::Warning })
            }
            None => Some(Self { target: running.next_minor(), severity: Severity::Info }),
        }
    }
}
