//! The two failures that are known by the reason which the daemon leaves on its Node.

use super::{describe, rollouts};
use crate::{
    engine::{Check, Finding},
    model::{Cx, Kind, Need, Node, Unknown},
};

/// The daemon reports a wrong OS image with the same words as drift, followed by these.
const WRONG_IMAGE: &str = "expected target osImageURL";
const DRIFT: [&str; 3] = ["unexpected on-disk state", "content mismatch", "mode mismatch"];
const PULL_ERRORS: [&str; 9] = [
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

pub struct ConfigDrift;
pub struct OsUpdateFails;

impl Check for ConfigDrift {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        degraded_nodes(cx, |reason| {
            (has_any(reason, &DRIFT) && !reason.contains(WRONG_IMAGE)).then_some((
                "a file on it differs from its machine config",
                "Save the edited file, then restore its content and mode on the node.",
            ))
        })
    }
}

impl Check for OsUpdateFails {
    fn needs(&self) -> &'static [Need] {
        &[Node::NEED]
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        degraded_nodes(cx, |reason| {
            if reason.contains("Transaction in progress") {
                Some((
                    "rpm-ostree is busy with another transaction",
                    "If `rpm-ostree status` on the node shows no progress, restart rpm-ostreed.",
                ))
            } else if reason.contains(WRONG_IMAGE) {
                Some((
                    "it did not boot into the OS image of its machine config",
                    "Read `journalctl -b -1 -u ostree-finalize-staged` on the node.",
                ))
            } else if !reason.contains("failed to update OS") {
                None
            } else if has_any(reason, &PULL_ERRORS) {
                Some((
                    "it cannot pull the new OS image",
                    "Restore the node's access to the registry. Restarting rpm-ostreed will not help.",
                ))
            } else {
                Some((
                    "rpm-ostree fails to install the new OS image",
                    "Read `journalctl -u rpm-ostreed` on the node.",
                ))
            }
        })
    }
}

fn has_any(reason: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| reason.contains(phrase))
}

/// `diagnose` gives the summary and the advice for a reason that it knows.
fn degraded_nodes(
    cx: Cx,
    diagnose: impl Fn(&str) -> Option<(&'static str, &'static str)>,
) -> Result<Vec<Finding>, Unknown> {
    let degraded = rollouts(cx).filter(|(_, rollout)| rollout.state == "Degraded");
    let findings = degraded.filter_map(|(node, rollout)| {
        let (summary, advice) = diagnose(&rollout.reason)?;
        Some(Finding::new(&node.name, summary).with([describe(node)]).advising(advice))
    });
    Ok(findings.collect())
}
