//! The failures that are known by the reason which the daemon leaves on its Node.

use super::{causes_of_failed_drain, describe, rollouts};
use crate::{
    checks::v4::has_any,
    engine::{Check, Finding},
    model::{Cx, Kind, Need, Node, Rollout, Unknown},
};

/// The daemon reports a wrong OS image with the same words as drift, followed by these.
const WRONG_IMAGE: &str = "expected target osImageURL";
const DRIFT: [&str; 4] =
    ["unexpected on-disk state", "could not stat file", "content mismatch", "mode mismatch"];
const OS_UPDATE: [&str; 4] =
    ["failed to update OS", "podman pull", "rpm-ostree rebase", "machine-os-content"];
const PULL_ERRORS: [&str; 10] = [
    "podman pull",
    "dial tcp",
    "i/o timeout",
    "manifest unknown",
    "no such host",
    "pinging container registry",
    "proxyconnect",
    "reading manifest",
    "unauthorized",
    "x509:",
];

/// Each failed node is in one class, unless it names a config that does not exist.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Drift,
    OsUpdate,
    Drain,
    Unreconcilable,
    Other,
}

impl Check for Class {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let findings = rollouts(cx).filter(|(_, rollout)| rollout.has_failed()).filter_map(
            |(node, rollout)| {
                let (class, summary, advice) =
                    diagnose(rollout).filter(|(class, ..)| class == self)?;
                let finding =
                    Finding::new(&node.name, summary).with([describe(node)]).advising(advice);
                Some(match class {
                    Self::Drain => finding.following(causes_of_failed_drain(cx.optional(), node)),
                    _ if has_any(&rollout.reason, &["unauthorized"]) => finding.following([(
                        "pull-secret-rejected",
                        "secret/openshift-config/pull-secret",
                    )]),
                    Self::Other => finding.with_message(&rollout.reason),
                    _ => finding,
                })
            },
        );
        Ok(findings.collect())
    }
}

/// The class, the summary and the advice.
fn diagnose(
    Rollout { state, reason, current, desired, .. }: &Rollout,
) -> Option<(Class, &'static str, &'static str)> {
    let says = |phrases: &[&str]| has_any(reason, phrases);
    let is_os_update = says(&OS_UPDATE);
    Some(if state == "Unreconcilable" {
        (
            Class::Unreconcilable,
            "its new config changes something that cannot be changed on a running node",
            "Remove or correct the MachineConfig that has the section which the reason names.",
        )
    } else if [current, desired].iter().any(|name| says(&[&format!("\"{name}\" not found")])) {
        return None;
    } else if says(&["Transaction in progress"]) {
        (
            Class::OsUpdate,
            "rpm-ostree is busy with another transaction",
            "If `rpm-ostree status` on the node shows no progress, restart rpm-ostreed.",
        )
    } else if says(&[WRONG_IMAGE]) {
        (
            Class::OsUpdate,
            "it did not boot into the OS image of its machine config",
            "Read `journalctl -b -1 -u ostree-finalize-staged` on the node.",
        )
    } else if is_os_update && says(&PULL_ERRORS) {
        (
            Class::OsUpdate,
            "it cannot pull the new OS image",
            "Restore the node's access to the registry. Restarting rpm-ostreed will not help.",
        )
    } else if is_os_update {
        (
            Class::OsUpdate,
            "rpm-ostree fails to install the new OS image",
            "Read `journalctl -u rpm-ostreed` on the node.",
        )
    } else if says(&DRIFT) {
        (
            Class::Drift,
            "a file on it differs from its machine config",
            "Save the edited file, then restore its content and mode on the node.",
        )
    } else if says(&["failed to drain node"]) {
        (
            Class::Drain,
            "it could not be drained in an hour",
            "The log of machine-config-controller names the pod that cannot be evicted.",
        )
    } else {
        (
            Class::Other,
            "its machine config daemon has failed",
            "Read the log of its machine-config-daemon pod.",
        )
    })
}
