//! OpenShift 4's operators and updates.

mod admin_ack;
mod operator_degraded;
mod removed_api;
mod signature;
mod stalled;
mod upgradeable;

use crate::{
    engine::{Evidence, Registry, Severity},
    model::{Facts, ObjectRef, Release, StatusCondition},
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
    /// The most that an obstacle to it can weigh.
    severity: Severity,
}

impl MinorUpdate {
    /// The one in `--upgrade-to`, or one that was requested and has not begun. Failing those, the
    /// next one, for information. `None` if the question is about a patch update, or one is under way.
    fn ahead(facts: &Facts) -> Option<Self> {
        let (running, platform) = (facts.release()?, facts.platform()?);
        if facts.upgrade_to.is_none() && platform.is_updating() {
            return None;
        }
        let requested = platform.version.known().and_then(|version| version.requested);
        match facts.upgrade_to.or(requested.filter(|target| *target > running)) {
            Some(target) => {
                (target > running).then_some(Self { target, severity: Severity::Warning })
            }
            None => Some(Self { target: running.next_minor(), severity: Severity::Info }),
        }
    }
}
