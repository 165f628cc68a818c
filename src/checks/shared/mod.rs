//! Checks that OpenShift 3 and 4 share.

mod aggregated_api;
mod budget;
mod csr_pending;
mod disk_pressure;
mod node_not_ready;
mod platform_pod;
mod policy_relaxed;
#[cfg(test)]
mod tests;
mod upgrade_path;
mod webhook;

pub use self::{
    csr_pending::GRACE_MINUTES as REQUEST_GRACE_MINUTES, node_not_ready::is_expected_back,
};

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("aggregated-api-unavailable", &aggregated_api::AggregatedApiUnavailable),
    ("dead-admission-webhook", &webhook::DeadAdmissionWebhook),
    ("node-csr-pending", &csr_pending::NodeCsrPending),
    ("node-disk-pressure", &disk_pressure::NodeDiskPressure),
    ("node-not-ready", &node_not_ready::NodeNotReady),
    ("pdb-blocks-drain", &budget::PdbBlocksDrain),
    ("platform-pod-failing", &platform_pod::PlatformPodFailing),
    ("policy-set-aside", &policy_relaxed::PolicyRelaxed),
    ("upgrade-path-unsupported", &upgrade_path::UpgradePathUnsupported),
];
