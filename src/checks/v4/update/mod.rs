//! OpenShift 4's updates: the path, what stands in the way, and one that is stuck.

mod admin_ack;
mod channel;
mod cloud_credential;
mod offer;
mod overrides;
mod removed_api;
mod signature;
mod skew;
mod stalled;
mod unfinished;
mod upgradeable;
mod version_operator;

use anyhow::{Result, ensure};

use crate::{
    engine::{Registry, Severity},
    model::{Cx, Release},
};

pub const CHECKS: Registry = &[
    (ADMIN_ACK_REQUIRED, &admin_ack::AdminAckRequired),
    ("cloud-credential-unconfirmed", &cloud_credential::UNCONFIRMED),
    ("cluster-version-failing", &unfinished::FAILING),
    (VERSION_OPERATOR_DOWN, &version_operator::DOWN),
    (OVERRIDES, &overrides::OVERRIDES),
    (KUBELET_SKEW, &skew::TOO_OLD),
    (SIGNATURE_UNVERIFIED, &signature::SignatureUnverified),
    ("removed-api-in-use", &removed_api::RemovedApiInUse),
    ("update-channel-wrong", &channel::WRONG),
    ("update-in-progress", &unfinished::IN_PROGRESS),
    ("update-known-risk", &offer::KNOWN_RISK),
    ("update-never-completed", &unfinished::NEVER_COMPLETED),
    ("update-not-offered", &offer::NOT_OFFERED),
    (UPDATE_STALLED, &stalled::UpdateStalled),
    (UPGRADEABLE_FALSE, &upgradeable::UpgradeableFalse),
];

const ADMIN_ACK_REQUIRED: &str = "admin-ack-required";
const KUBELET_SKEW: &str = "kubelet-version-skew";
const OVERRIDES: &str = "cluster-version-overrides";
const SIGNATURE_UNVERIFIED: &str = "release-signature-unverified";
const UPDATE_STALLED: &str = "update-stalled";
const UPGRADEABLE_FALSE: &str = "upgradeable-false";
const VERSION_OPERATOR_DOWN: &str = "cluster-version-operator-down";

/// The checks whose finding means that an update will not finish by itself.
pub const STUCK_UPDATE: [&str; 2] = [UPDATE_STALLED, SIGNATURE_UNVERIFIED];

/// A guard for a fix that removes an obstacle to updates as a side effect.
fn starts_no_update(cx: Cx) -> Result<()> {
    ensure!(
        !cx.cluster_version()?.is_some_and(|version| version.has_waiting_request),
        "An update was requested, and this change could start it. Withdraw it first with `oc adm upgrade --clear`."
    );
    Ok(())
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
