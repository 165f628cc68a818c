//! The names in the nodes' certificates, and the NodeRestriction plugin that checks them.

mod leftover_kubeconfig;
mod node_restriction_disabled;
#[cfg(test)]
mod tests;
mod uppercase_node_cn;

use crate::engine::Registry;

pub const CHECKS: Registry = &[
    ("leftover-node-kubeconfig", &leftover_kubeconfig::LeftoverKubeconfig),
    ("node-restriction-disabled", &node_restriction_disabled::NodeRestrictionDisabled),
    ("uppercase-node-cn", &uppercase_node_cn::UppercaseNodeCn),
];
