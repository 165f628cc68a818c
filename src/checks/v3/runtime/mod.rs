//! Docker and CRI-O in one cluster.

mod builds_without_docker;
mod group_mismatch;
mod regrouping;
#[cfg(test)]
mod tests;

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("builds-without-docker", &builds_without_docker::BuildsWithoutDocker),
    ("crio-node-group-mismatch", &group_mismatch::CrioNodeGroupMismatch),
];

const CRIO_ONLY: &str = "openshift_use_crio_only";
