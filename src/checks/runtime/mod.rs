//! Docker and CRI-O in one cluster.

mod builds_without_docker;
mod group_mismatch;
mod regrouping;
#[cfg(test)]
mod tests;

pub use self::{builds_without_docker::BuildsWithoutDocker, group_mismatch::CrioNodeGroupMismatch};

const CRIO_ONLY: &str = "openshift_use_crio_only";
